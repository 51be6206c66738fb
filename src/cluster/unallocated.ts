// What no task or executor has of an agent. Agents that are alike share one answer, which is worked out once.
import type { Resource } from '../generated/types.js';
import { unusedResources } from '../mesos/resources.js';
import type { AgentRecord } from './records.js';
import { shareResources } from './sharing.js';

const MAX_REMEMBERED = 5000;

const numbers = new WeakMap<readonly Resource[], number>();
let nextNumber = 0;
const byLists = new Map<string, Resource[]>();

function numberOf(list: readonly Resource[]): number {
  let number = numbers.get(list);
  if (number === undefined) numbers.set(list, (number = nextNumber++));
  return number;
}

/** `total` less the other lists, none of which may ever change. Equal results are one list. */
export function remainderOf(total: Resource[], taken: readonly (readonly Resource[])[]): Resource[] {
  if (taken.length === 0) return total;
  const key = `${numberOf(total)}-${taken.map(numberOf).join()}`;
  let rest = byLists.get(key);
  if (!rest) {
    if (byLists.size >= MAX_REMEMBERED) byLists.clear();
    byLists.set(key, (rest = shareResources(unusedResources(total, taken.flat()))));
  }
  return rest;
}

/** The master's own sum is better while it holds, because it counts what ACLs hide. */
export const allocationsOn = ({ allocated, tasks, executors }: AgentRecord): Resource[][] =>
  allocated ? [allocated] : [...tasks.map((task) => task.resources), ...executors];

/** With what is on offer. The list is shared, and must not be changed. */
export const unallocatedOn = (agent: AgentRecord): Resource[] =>
  (agent.unallocated ??= remainderOf(agent.resources, allocationsOn(agent)));
