// Which of a job's tasks count against each of its constraints.
import { isDeepStrictEqual } from 'node:util';
import type { AgentRecord } from '../../cluster/records.js';
import type { JobConstraint, JobSpec } from '../../job/spec.js';
import { isGivenUp, specOf, type Job, type OwnTask, type State } from '../state/state.js';
import { fieldValue, isLimit, Rule } from './constraints.js';

export type Agents = ReadonlyMap<string, AgentRecord>;

/** The task may have been launched under other constraints, and then its agent is asked. */
export function valueOf(task: OwnTask, field: string, agents: Agents): string | null {
  const stored = task.placed?.[specOf(task)?.constraints?.findIndex((other) => other.field === field) ?? -1];
  if (stored !== undefined) return stored;
  const agent = agents.get(task.agentId);
  return fieldValue({ ...agent, hostname: task.hostname ?? agent?.hostname ?? '' }, field);
}

/** A limit holds for every task that runs. A spread or a cluster is about where the job will be once all have settled. */
function countsFor(constraint: JobConstraint, task: OwnTask): boolean {
  if (isLimit(constraint)) return true;
  if (task.kill) return false;
  if (constraint.operator === 'GROUP_BY') return !task.replaced;
  const obeyed = specOf(task)?.constraints?.some((other) => isDeepStrictEqual(other, constraint)) ?? false;
  return obeyed && task.replaced !== 'moved';
}

/** With the tasks of a job that this one has replaced, until they have ended. */
function* tasksOf({ killing }: Pick<State, 'killing'>, job: Job): Generator<OwnTask> {
  yield* job.live;
  if (job.oneOff) return;
  for (const task of killing)
    if (task.job !== job && !task.job?.oneOff && task.job?.spec.id === job.spec.id) yield task;
}

/** For each task that holds a place, its value for each of the spec's constraints, or null where it does not count. */
export function* placedValues(
  state: Pick<State, 'killing'>,
  job: Job,
  { constraints = [] }: JobSpec,
  agents: Agents,
  without?: ReadonlySet<OwnTask>,
): Generator<(string | null)[]> {
  for (const task of tasksOf(state, job)) {
    if (task.mainId !== undefined || isGivenUp(task) || without?.has(task)) continue;
    yield constraints.map((each) => (countsFor(each, task) ? valueOf(task, each.field, agents) : null));
  }
}

/** For a task that was given up: whether others have since been placed so that it would break a constraint. */
export function hasLostItsPlace(state: Pick<State, 'killing'>, task: OwnTask, agents: Agents): boolean {
  const { job } = task;
  const spec = specOf(task);
  const constraints = spec?.constraints?.filter((each) => isLimit(each) || each.operator === 'CLUSTER');
  if (!job || !spec || !constraints?.length) return false;
  const rules = constraints.map((constraint) => new Rule(constraint));
  for (const values of placedValues(state, job, { ...spec, constraints }, agents, new Set([task])))
    rules.forEach((rule, position) => rule.add(values[position] ?? null));
  return !rules.every((rule) => rule.allows(valueOf(task, rule.constraint.field, agents)));
}

const spreadOf = (groups: OwnTask[][]): number =>
  groups.reduce((most, { length }) => Math.max(most, length), 0) -
  groups.reduce((least, { length }) => Math.min(least, length), Infinity);

/**
 * Scaling down ends the highest indexes, wherever they run. These are the tasks that must then move, for each GROUP_BY
 * to be as even as it was.
 */
export function unevenAfterScaling(job: Job, size: number, agents: Agents): OwnTask[] {
  const uneven = new Set<OwnTask>();
  if (size >= job.instances.length) return [];
  const settled = [...job.live].filter(({ mainId, kill, replaced }) => mainId === undefined && !kill && !replaced);
  for (const { field, operator } of job.spec.constraints ?? []) {
    if (operator !== 'GROUP_BY') continue;
    const byValue = new Map<string | null, OwnTask[]>();
    for (const task of settled) {
      const value = valueOf(task, field, agents);
      if (!byValue.get(value)?.push(task)) byValue.set(value, [task]);
    }
    const allowed = Math.max(1, spreadOf([...byValue.values()]));
    const groups = [...byValue.values()].map((tasks) => tasks.filter(({ index = 0 }) => index < size));
    while (spreadOf(groups) > allowed) {
      groups.sort((a, b) => a.length - b.length);
      // The youngest has the least work to lose.
      const task = groups.at(-1)?.pop() as OwnTask;
      groups[0]?.unshift(task);
      uneven.add(task);
    }
  }
  return [...uneven];
}
