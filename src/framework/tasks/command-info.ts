// The command and the environment of a placed instance.
import type { CommandInfo } from '../../generated/types.js';
import type { JobSpec } from '../../job/spec.js';
import type { InstanceShare } from '../placement/demand.js';
import type { NewTask } from '../state/entries.js';

export interface InstanceLaunch {
  spec: JobSpec;
  instances: number;
  share: InstanceShare;
  main: NewTask;
  sidecars: NewTask[];
}

export interface LaunchExtras {
  frameworkId: string;
  /** The built-in executor and the job's uploads. */
  served: CommandInfo.URI[];
}

export function environmentOf({ spec, instances, share, main }: InstanceLaunch): Record<string, string> {
  const ports = share.ports.flatMap((port, index): [string, string][] => {
    const name = spec.ports?.[index]?.name?.toUpperCase().replaceAll(/\W/g, '_');
    const names = [`PORT${index}`, ...(index === 0 ? ['PORT'] : []), ...(name ? [`PORT_${name}`] : [])];
    return names.map((variable) => [variable, String(port)]);
  });
  return {
    MESOS_TS_JOB: spec.id,
    MESOS_TS_INDEX: String(main.index),
    MESOS_TS_INSTANCES: String(instances),
    MESOS_TS_TASK_ID: main.id,
    HOST: main.hostname ?? '',
    ...Object.fromEntries(ports),
    ...(ports.length > 0 && { PORTS: share.ports.join(',') }),
  };
}

export function commandOf(
  spec: JobSpec,
  run: Pick<JobSpec, 'cmd' | 'args'>,
  env: Record<string, string> | undefined,
  served: CommandInfo.URI[],
): CommandInfo {
  const fetched = (spec.fetch ?? []).map(({ uri, destPath, ...options }) => ({
    value: uri,
    output_file: destPath,
    ...options,
  }));
  // Docker passes `arguments` after `value`; everywhere else they are the whole argv.
  const args = spec.container?.type === 'DOCKER' ? run.args?.slice(1) : run.args;
  return {
    ...(run.cmd === undefined
      ? { shell: false, value: run.args?.[0], arguments: args }
      : { shell: true, value: run.cmd }),
    uris: [...fetched, ...served],
    environment: env && { variables: Object.entries(env).map(([name, value]) => ({ name, value })) },
    user: spec.user,
  };
}
