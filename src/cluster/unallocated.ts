// What no task or executor has of an agent.
import type { Resource } from '../generated/types.js';
import { unusedResources } from '../mesos/resources.js';
import type { AgentRecord } from './records.js';
import { shareResources } from './sharing.js';

/** No task runs without both. */
export const VITAL = ['cpus', 'mem'];

/** The master's own sum is better while it holds, because it counts what ACLs hide. */
export const allocationsOn = ({ allocated, tasks, executors }: AgentRecord): Resource[][] =>
  allocated ? [allocated] : [...tasks.map((task) => task.resources), ...executors];

/**
 * With what is on offer. The list is shared, and must not be changed. Who goes through all agents should say what is
 * `wanted`, and may then get only that: ports cost more than all the rest, and the answers are not kept.
 */
export function unallocatedOn(agent: AgentRecord, wanted?: (resource: Resource) => boolean): Resource[] {
  if (agent.unallocated) return agent.unallocated;
  // `flat` takes five times as long.
  const taken = ([] as Resource[]).concat(...allocationsOn(agent));
  if (wanted) return unusedResources(agent.resources.filter(wanted), taken.filter(wanted));
  return (agent.unallocated = shareResources(unusedResources(agent.resources, taken)));
}
