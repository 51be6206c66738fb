// What Mesos is sent for one instance of a job, with ids that do not change.
import { cutInstance, demandOf } from '../../src/framework/placement/demand.js';
import { executorKind } from '../../src/framework/placement/executor-share.js';
import { operationOf } from '../../src/framework/tasks/launch-builder.js';
import { parseResources } from '../../src/mesos/resource-text.js';

export const OFFERED = [
  ...parseResources('cpus:99;mem:9999;disk:9999;gpus:9;fpga:9;ports:[1000-40000]'),
  ...['one', 'two'].map((id) => ({
    ...parseResources('disk(db):1')[0],
    disk: { persistence: { id }, volume: { container_path: id, mode: 'RW' } },
  })),
];

/** The `TaskInfo`, or the `LaunchGroup` of a job with sidecars. */
export function launchOf(spec) {
  const { share } = cutInstance(spec, demandOf(spec), OFFERED, []);
  const executor = executorKind(spec);
  const task = (name, resources) => ({ id: name, name, agentId: 'S0', hostname: 'a1', index: 0, executor, resources });
  const sidecars = share.sidecars.map((resources, at) => task(spec.sidecars[at].name, resources));
  const main = { ...task(spec.id, share.main), executorId: spec.executor?.id };
  const launch = { spec, instances: 1, share, main, sidecars, job: { submittedAt: 0 } };
  const operation = operationOf(launch, { frameworkId: 'F', served: [] });
  return operation.launch_group ?? operation.launch.task_infos[0];
}

export const variablesOf = ({ command }) =>
  Object.fromEntries(command.environment.variables.map(({ name, value }) => [name, value]));
