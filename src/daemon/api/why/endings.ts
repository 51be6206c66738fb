// Why tasks ended, one by one or in groups.
import { exitCodeOf, summaryOf, type TaskRecord } from '../../../cluster/task-record.js';
import type { Framework } from '../../../framework/framework.js';
import { describeCause, type Cause } from '../../../mesos/causes.js';
import { formatAmount, scalarIn } from '../../../mesos/resource-summary.js';
import { describeEnd } from '../../../mesos/task-states.js';
import { count, listSome } from '../../../util/text.js';
import type { Reason, ReasonKind } from '../../../views/reasons.js';
import { ago } from './answer.js';

const ON_PURPOSE: Cause[] = ['killed', 'cancelled', 'scaled_down', 'replaced', 'drained'];
const LIMITS: Partial<Record<Cause, string>> = { memory_limit: 'mem', disk_limit: 'disk' };

export const hasFailed = ({ ended, state, cause }: TaskRecord): boolean =>
  ended && state !== 'TASK_FINISHED' && !(cause && ON_PURPOSE.includes(cause));

export const isStarting = ({ state }: TaskRecord): boolean => state === 'TASK_STAGING' || state === 'TASK_STARTING';

export const neverRan = ({ state, reason }: TaskRecord): boolean =>
  state === 'TASK_ERROR' || state === 'TASK_DROPPED' || reason === 'REASON_CONTAINER_LAUNCH_FAILED';

/** `words` follow the task's name. */
export function endOf(task: TaskRecord): { kind: ReasonKind; words: string } {
  const { cause, state, resources } = task;
  const limited = cause && LIMITS[cause];
  const limit = limited ? ` of ${formatAmount(limited, scalarIn(summaryOf(resources), limited))}` : '';
  if (cause) return { kind: cause, words: `${describeCause(cause)}${limit}` };
  if (neverRan(task)) return { kind: 'launch', words: 'could not be launched' };
  const code = exitCodeOf(task);
  return { kind: 'exit', words: code ? `exited with code ${code}` : describeEnd(state) };
}

function tally<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[][] {
  const groups = new Map<string, Item[]>();
  for (const item of items) if (!groups.get(keyOf(item))?.push(item)) groups.set(keyOf(item), [item]);
  return [...groups.values()].sort((a, b) => b.length - a.length);
}

export const latestOf = (tasks: readonly TaskRecord[]): TaskRecord =>
  tasks.reduce((latest, task) => ((task.updatedAt ?? 0) >= (latest.updatedAt ?? 0) ? task : latest));

/** The largest group first. With `naming`, the groups are by framework too, and say whose they are. */
export function groupedFailures(framework: Framework, tasks: readonly TaskRecord[], naming: boolean): Reason[] {
  return tally(tasks, (task) => `${task.frameworkId} ${endOf(task).words}`).map((group): Reason => {
    const latest = latestOf(group);
    const { kind, words } = endOf(latest);
    const whose = naming ? ` of ${framework.frameworkNameOf(latest)}` : '';
    const agents = tally(group, (task) => task.agentId);
    const hostOf = (task: TaskRecord): string => framework.hostnameOf(task) ?? task.agentId;
    if (group.length === 1)
      return {
        kind,
        agents: 1,
        message: `${latest.name}${whose} ${words} on ${hostOf(latest)}${ago(latest.updatedAt)}.`,
      };
    const hosts = agents.map((there) => `${hostOf(latestOf(there))}${agents.length > 1 ? ` (${there.length})` : ''}`);
    const message = `${count(group.length, 'task')}${whose} on ${listSome(hosts, 3)}: each ${words}. The latest was ${latest.name}${ago(latest.updatedAt)}.`;
    return { kind, agents: agents.length, message };
  });
}
