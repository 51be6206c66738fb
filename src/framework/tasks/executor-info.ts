// The executor of a placed instance.
import type { ExecutorInfo } from '../../generated/types.js';
import { killGraceMs } from '../../job/spec.js';
import { toNanoseconds } from '../../mesos/durations.js';
import { commandOf, environmentOf, type LaunchExtras } from './command-info.js';
import { containerOf, networksOf } from './container-info.js';
import { Environment } from './environment.js';
import type { InstanceLaunch } from './instance-launch.js';
import { START_SCRIPT } from './start-script.js';

export function executorInfoOf(launch: InstanceLaunch, { frameworkId, served }: LaunchExtras): ExecutorInfo {
  const { spec, share, main } = launch;
  const common = {
    executor_id: { value: main.executorId ?? main.id },
    framework_id: { value: frameworkId },
    resources: share.executor,
  };
  if (main.executor === 'group') {
    // A group's tasks share their executor's network. With one each, they would all map the same host ports.
    const network_infos = networksOf(launch);
    return { ...common, type: 'DEFAULT', container: network_infos && { type: 'MESOS', network_infos } };
  }
  // Tasks that share an executor must describe it alike, so it gets no variables of any one task.
  const env = spec.executor?.id === undefined ? environmentOf(launch) : new Environment();
  // The built-in executor gives the job's variables to the task alone, so that they cannot steer it.
  if (spec.executor) env.add(spec.env);
  const cmd = spec.executor?.command ?? START_SCRIPT;
  return {
    ...common,
    type: 'CUSTOM',
    command: commandOf(spec, { cmd }, env, served),
    container: containerOf(launch),
    shutdown_grace_period: spec.executor ? undefined : toNanoseconds(killGraceMs(spec) + 2000),
  };
}
