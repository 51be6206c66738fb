// Fits a workload into an offer.
import type { Offer, Resource, TaskInfo } from '../../generated/types.js';
import { cutWithRevocable, revocableNames } from '../../mesos/resource-cut.js';
import { parseResources } from '../../mesos/resource-text.js';
import type { Workload } from './workload.js';

const GROUP_EXECUTOR_RESOURCES = 'cpus:0.1;mem:32;disk:32';

export type Launch = { operation: Offer.Operation } | { /** A resource's name. */ lacking: string };

export function launchOn(offer: Offer, { tasks, group }: Workload): Launch {
  const { agent_id, framework_id } = offer;
  let rest = offer.resources ?? [];
  let lacking: string | undefined;
  // The master refuses a task and its executor that differ in which resources are revocable.
  const parts = tasks.flatMap(({ resources, executor }) => [resources ?? [], executor?.resources ?? []]);
  const revocable = revocableNames(
    rest,
    parts.map((resources) => ({ resources })),
  );
  const take = (resources: Resource[] = []): Resource[] => {
    const cut = cutWithRevocable(rest, { resources }, revocable);
    if (cut.fits) rest = cut.rest;
    else lacking ??= cut.lacking;
    return cut.fits ? cut.taken : [];
  };
  const placed = tasks.map(({ executor, ...task }): TaskInfo => ({
    ...task,
    agent_id,
    resources: take(task.resources),
    executor: executor && { ...executor, framework_id, resources: take(executor.resources) },
  }));
  const executor = group && {
    type: 'DEFAULT' as const,
    executor_id: { value: 'default-executor' },
    framework_id,
    resources: take(parseResources(GROUP_EXECUTOR_RESOURCES)),
    container: group.container,
  };
  if (lacking !== undefined) return { lacking };
  if (!executor) return { operation: { type: 'LAUNCH', launch: { task_infos: placed } } };
  return { operation: { type: 'LAUNCH_GROUP', launch_group: { executor, task_group: { tasks: placed } } } };
}
