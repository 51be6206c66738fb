// The command and the environment of a placed instance.
import type { CommandInfo } from '../../generated/types.js';
import type { JobSpec } from '../../job/spec.js';
import { Environment } from './environment.js';
import type { InstanceLaunch } from './instance-launch.js';
import { addOriginVariables } from './origin.js';

export interface LaunchExtras {
  frameworkId: string;
  /** The built-in executor and the job's uploads. */
  served: CommandInfo.URI[];
}

export type Program = Pick<JobSpec, 'cmd' | 'args' | 'entrypointArgs'>;

/** `task` is the main task or a sidecar. */
export function environmentOf(launch: InstanceLaunch, task = launch.main): Environment {
  const { spec, instances, share, main } = launch;
  // Many programs listen where $HOST and $PORT say, so a task gets them only if its own scheduler would have set them.
  const format = spec.origin?.format;
  const hasPort = format !== 'compose' && format !== 'pod';
  const env = new Environment().add({
    MESOS_TS_JOB: spec.id,
    MESOS_TS_INDEX: String(main.index),
    MESOS_TS_INSTANCES: String(instances),
    MESOS_TS_TASK_ID: main.id,
    TERM: spec.terminal ? 'xterm' : undefined,
    HOST: format === 'compose' ? undefined : (main.hostname ?? ''),
  });
  for (const [index, port] of share.ports.map(String).entries()) {
    const name = spec.ports?.[index]?.name?.toUpperCase().replaceAll(/\W/g, '_');
    env.set(`PORT${index}`, port);
    if (index === 0 && hasPort) env.set('PORT', port);
    if (name) env.set(`PORT_${name}`, port);
  }
  if (share.ports.length > 0) env.set('PORTS', share.ports.join(','));
  addOriginVariables(env, launch, task.id);
  return env;
}

/**
 * Mesos's command executor shares its terminal and its process group with the task, so Ctrl-C would end it too. Job
 * control gives the program a group of its own. The loop resumes it after Ctrl-Z, as there is no prompt to return to.
 */
const IN_FOREGROUND =
  'trap : INT TERM; set -m; "$@"; s=$?; while [ $s = 148 ] && kill -0 %1 2>/dev/null; do fg >/dev/null; s=$?; done; exit $s';

/**
 * Mesos's command executor sends SIGTERM to every process of a task, and kills them all once the first has ended. So
 * the shell waits for its programs, and then dies of the signal. Docker and a group's executor signal the shell alone,
 * which would then sit out the grace period.
 */
const OUTLAST_PROGRAMS = "trap 'trap - TERM; wait; kill -TERM $$' TERM; ";

/** What the job's main task runs. */
export function programOf({ spec, main }: InstanceLaunch): Program {
  const isSignalledWhole = main.executor === 'command' && spec.container?.type !== 'DOCKER';
  const cmd = spec.cmd !== undefined && isSignalledWhole ? OUTLAST_PROGRAMS + spec.cmd : spec.cmd;
  const words = cmd === undefined ? spec.args : ['/bin/sh', '-c', cmd];
  if (spec.terminal && words?.length) return { args: ['/bin/sh', '-c', IN_FOREGROUND, 'sh', ...words] };
  return { cmd, args: spec.args, entrypointArgs: spec.entrypointArgs };
}

function invocationOf({ container }: JobSpec, { cmd, args, entrypointArgs }: Program): CommandInfo {
  if (cmd !== undefined) return { shell: true, value: cmd };
  // With no `value`, both containerizers run the image's entrypoint, and `arguments` replace its default ones.
  if (!args?.length) return { shell: false, arguments: entrypointArgs };
  // Docker passes `arguments` after `value`; everywhere else they are the whole argv.
  return { shell: false, value: args[0], arguments: container?.type === 'DOCKER' ? args.slice(1) : args };
}

export function commandOf(spec: JobSpec, run: Program, env: Environment, served: CommandInfo.URI[]): CommandInfo {
  const fetched = (spec.fetch ?? []).map(({ uri, destPath, ...options }) => ({
    value: uri,
    output_file: destPath,
    ...options,
  }));
  const { shell, value, arguments: words } = invocationOf(spec, run);
  return { shell, value, arguments: words, uris: [...fetched, ...served], environment: env.message, user: spec.user };
}
