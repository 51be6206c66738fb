import type { Command } from 'commander';
import { SchedulerDriver, type SchedulerOptions } from '../../client/scheduler/driver.js';
import type { FrameworkInfo } from '../../generated/types.js';
import type { ConnectionOptions } from '../../mesos/connection.js';
import { parseDuration } from '../../mesos/durations.js';
import { fromJson } from '../../mesos/schema-check.js';
import { invalid, MesosError } from '../../util/errors.js';
import type { Cli } from '../core/cli.js';
import { examples } from '../core/options.js';
import { resolveTarget } from '../settings/target.js';
import { Execution } from './execution.js';
import { type Flags, FLAGS_HELP, parseFlags } from './flags.js';
import { workloadOf } from './workload.js';

const CAPABILITIES = ['MULTI_ROLE', 'RESERVATION_REFINEMENT', 'TASK_KILLING_STATE', 'REVOCABLE_RESOURCES'];

function frameworkOf(flags: Flags, name = 'mesos-execute instance'): SchedulerOptions['framework'] {
  const { role = '*', checkpoint = false, partition_aware = true, framework_capabilities = '' } = flags;
  const wanted = framework_capabilities.split(',').map((type) => type.trim());
  const types = new Set([...CAPABILITIES, ...(partition_aware ? ['PARTITION_AWARE'] : []), ...wanted.filter(Boolean)]);
  const capabilities = [...types].map((type) =>
    fromJson<FrameworkInfo.Capability>('FrameworkInfo.Capability', { type }, { strict: true }),
  );
  return { name, roles: [role], checkpoint, capabilities };
}

function contentTypeOf({ content_type }: Flags): Pick<ConnectionOptions, 'contentType'> {
  if (content_type === undefined) return {};
  const contentType = content_type.replace(/^application\/(x-)?/, '');
  if (contentType === 'protobuf' || contentType === 'json') return { contentType };
  throw invalid('--content_type is protobuf or json.');
}

/** As in mesos-execute, `--principal` may come with `--secret`, or with no secret at all. */
async function connectionOf(cli: Cli, { secret }: Flags): Promise<ConnectionOptions> {
  const { options, io } = cli;
  const { principal } = options;
  if (secret !== undefined && principal === undefined) throw invalid('--secret needs --principal, whose secret it is.');
  const secretFile = secret?.startsWith('file://') ? secret : options.secretFile;
  const withFile = secretFile !== undefined || options.credential !== undefined;
  const given = { ...options, secretFile, principal: withFile ? principal : undefined };
  const target = io.ui?.daemon.target ?? (await resolveTarget(given, false, { notify: (line) => cli.note(line) }));
  if (target.readOnly) throw new MesosError('refused', 'execute launches a task, and this client is read-only.');
  return {
    ...target.connection,
    ...(principal && secret !== undefined && !withFile && { credential: { principal, secret } }),
  };
}

export function register(program: Command, cli: Cli): void {
  program
    .command('execute')
    .usage('[flags]')
    .argument('[flags...]')
    .allowUnknownOption()
    .addHelpText(
      'after',
      `\nFlags, as mesos-execute has them. JSON may be inline, a path, or file://PATH.\n${FLAGS_HELP}`,
    )
    .addHelpText('after', "\nUnlike mesos-execute, it exits with the task's code.")
    .addHelpText(
      'after',
      examples('execute --master=10.0.0.1:5050 --name=hello --command="echo hello"', 'execute --task=file://task.json'),
    )
    .action(async (words: string[]) => {
      const flags = parseFlags(words);
      const workload = workloadOf(flags);
      const killAfterMs = flags.kill_after === undefined ? undefined : parseDuration(flags.kill_after);
      const framework = { ...frameworkOf(flags, cli.options.framework), principal: cli.options.principal };
      const contentType = contentTypeOf(flags);
      const driver = new SchedulerDriver({ ...(await connectionOf(cli, flags)), ...contentType }, { framework });
      cli.exitCode = await new Execution(cli, driver, workload, killAfterMs).run();
    });
}
