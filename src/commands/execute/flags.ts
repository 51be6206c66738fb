// mesos-execute's command line: `--name=value`, `--switch`, `--no-switch`, with `-` and `_` alike.
import { invalid } from '../../util/errors.js';
import { didYouMean } from '../../util/suggest.js';
import { quote } from '../../util/text.js';

/** The form of each flag's value, and what it is for. */
const VALUES = {
  name: ['NAME', "the task's name and id"],
  command: ['LINE', 'what to run'],
  env: ['JSON', 'variables, as {"NAME": "value"}'],
  resources: ['TEXT', 'default: cpus:1;mem:128'],
  task: ['JSON', 'a whole TaskInfo'],
  task_group: ['JSON', 'a whole TaskGroupInfo'],
  role: ['ROLE', 'default: *'],
  kill_after: ['DURATION', 'kill the task once it has run this long'],
  containerizer: ['NAME', 'mesos (the default) or docker'],
  docker_image: ['IMAGE', 'a Docker image'],
  appc_image: ['IMAGE', 'an Appc image'],
  networks: ['A,B', 'networks to join'],
  volumes: ['JSON', 'a list of Volume'],
  effective_capabilities: ['JSON', 'a CapabilityInfo'],
  bounding_capabilities: ['JSON', 'a CapabilityInfo'],
  rlimits: ['JSON', 'an RLimitInfo'],
  framework_capabilities: ['A,B', 'such as GPU_RESOURCES'],
  secret: ['SECRET', "--principal's secret; file://PATH keeps it off the command line"],
  content_type: ['TYPE', 'protobuf (the default) or json'],
} as const;

const SWITCHES = {
  shell: 'run the command in a shell (default: true)',
  checkpoint: "outlive an agent's restart",
  tty: 'give the task a terminal',
  partition_aware: 'default: true',
} as const;

const HDFS_FLAGS = ['package', 'hadoop', 'hdfs', 'overwrite'];

export type Flags = { [Name in keyof typeof VALUES]?: string } & { [Name in keyof typeof SWITCHES]?: boolean };

export const FLAGS_HELP = [
  ...Object.entries(VALUES).map(([name, [value, help]]) => [`--${name}=${value}`, help]),
  ...Object.entries(SWITCHES).map(([name, help]) => [`--[no-]${name}`, help]),
]
  .map(([flag = '', help]) => `  ${flag.padEnd(32)}${help}`)
  .join('\n');

function switchValue(flag: string, negated: boolean, value: string | undefined): boolean {
  if (value === undefined) return !negated;
  if (negated || !/^(true|false|1|0)$/.test(value))
    throw invalid(`${flag} takes ${negated ? 'no value' : 'true or false'}.`);
  return value === 'true' || value === '1';
}

export function parseFlags(words: readonly string[]): Flags {
  const flags: Record<string, string | boolean> = {};
  for (let at = 0; at < words.length; at++) {
    const [, flag = '', no, written = '', value] = /^(--(no-)?([^=]+))(?:=(.*))?$/s.exec(words[at] as string) ?? [];
    // The word is not quoted, because it may be the second half of a secret.
    if (!flag)
      throw invalid(
        'A word on the command line belongs to no flag. Write --flag=value, and quote a value with spaces.',
      );
    const name = written.replaceAll('-', '_');
    if (HDFS_FLAGS.includes(name)) {
      throw invalid(
        `${flag} is not supported: it is for uploads through Hadoop. Use 'mesos-ts run --upload FILE' or '--fetch URI'.`,
      );
    }
    if (Object.hasOwn(flags, name)) throw invalid(`${flag} is given twice.`);
    if (Object.hasOwn(SWITCHES, name)) flags[name] = switchValue(flag, no !== undefined, value);
    else if (Object.hasOwn(VALUES, name) && !no) {
      const given = value ?? words[++at];
      if (given === undefined || (value === undefined && given.startsWith('--')))
        throw invalid(`${flag} needs a value.`);
      flags[name] = given;
    } else {
      throw invalid(`execute has no flag ${quote(flag)}.${didYouMean(name, Object.keys({ ...VALUES, ...SWITCHES }))}`);
    }
  }
  return flags;
}
