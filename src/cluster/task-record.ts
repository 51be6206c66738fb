// What is kept of a task, ours or another framework's. There may be hundreds of thousands, so it is small.
import type { ContainerID, Resource, TaskStatus } from '../generated/types.js';
import { causeOfEnd, type Cause } from '../mesos/causes.js';
import { exitCodeInMessage } from '../mesos/exit-codes.js';
import { firstInRanges, normalizeRanges } from '../mesos/ranges.js';
import { summarizeResources, type ResourceSummary } from '../mesos/resource-summary.js';
import { addScalars, rangesOf, scalarOf } from '../mesos/resources.js';
import { isDoubtfulState, isFinalState } from '../mesos/task-states.js';
import { Memo } from '../util/memo.js';
import { unpackStates, withState, type PackedStates, type PastState } from './past-states.js';
import { shareText } from './sharing.js';

/** A status update, cut down to what is used. */
export interface Report {
  state: string;
  reason?: string;
  message?: string;
  healthy?: boolean;
  /** Nested ids are joined by `/`, the outermost first. */
  container?: string;
  /** When the master lost sight of its agent. */
  unreachableAt?: number;
}

export interface TaskRecord {
  id: string;
  name: string;
  frameworkId: string;
  agentId: string;
  /** Undefined for a command task, whose executor has the task's id. */
  executorId: string | undefined;
  resources: Resource[];
  state: string;
  ended: boolean;
  reason: string | undefined;
  message: string | undefined;
  healthy: boolean | undefined;
  /** Why it ended. */
  cause: Cause | undefined;
  /** Set once we have asked for its end. */
  kill?: { cause: Cause };
  container: string | undefined;
  createdAt: number | undefined;
  updatedAt: number | undefined;
  /** The states before the present one. `statesOf` reads them. */
  earlier: PackedStates | undefined;
}

export const KEPT_ENDED_TASKS = 10_000;

const MAX_MESSAGE_CHARACTERS = 2000;
const KEPT_SUMMARIES = 2000;
const MAX_PORTS = 65_536;

const joinContainerIds = ({ value, parent }: ContainerID): string =>
  parent ? `${joinContainerIds(parent)}/${value}` : value;

export function reportOf(status: TaskStatus): Report {
  const container = status.container_status?.container_id;
  const { unreachable_time: unreachable } = status;
  // After a memory limit come forty lines of the kernel's counters.
  const [message] =
    status.reason === 'REASON_CONTAINER_LIMITATION_MEMORY' ? (status.message?.split('\n', 1) ?? []) : [status.message];
  return {
    state: status.state,
    reason: status.reason,
    // A slice would keep the whole text alive.
    message:
      message && message.length > MAX_MESSAGE_CHARACTERS
        ? Buffer.from(message.slice(0, MAX_MESSAGE_CHARACTERS)).toString()
        : message,
    healthy: status.healthy,
    container: container && joinContainerIds(container),
    unreachableAt: unreachable && Number(unreachable.nanoseconds / 1_000_000n),
  };
}

/** `TASK_LOST` is final only when the agent was removed in an orderly way, or the task was never delivered. */
export function endsTask({ state, reason, unreachableAt }: Report): boolean {
  return (
    isFinalState(state) || (state === 'TASK_LOST' && unreachableAt === undefined && reason !== 'REASON_RECONCILIATION')
  );
}

export function applyReport(task: TaskRecord, report: Report, at: number): void {
  const { updatedAt, state, reason, message } = task;
  if (updatedAt !== undefined) task.earlier = withState(task.earlier, { at: updatedAt, state, reason, message });
  task.state = shareText(report.state);
  task.ended = endsTask(report);
  task.reason = report.reason && shareText(report.reason);
  task.message = report.message;
  task.healthy = isDoubtfulState(task.state) && !task.ended ? undefined : (report.healthy ?? task.healthy);
  task.cause = task.ended ? causeOfEnd(report, task.kill?.cause) : undefined;
  task.container = report.container ?? task.container;
  task.updatedAt = at;
}

/** Oldest first, up to the present one. A listed task that is still staging has none: Mesos does not say since when. */
export const statesOf = ({ earlier, updatedAt: at, state, reason, message }: TaskRecord): PastState[] =>
  at === undefined ? [] : [...unpackStates(earlier), { at, state, reason, message }];

/** When the task first came to this state, as far back as its history goes. */
export const firstTimeIn = (task: TaskRecord, state: string): number | undefined =>
  statesOf(task).find((past) => past.state === state)?.at;

/** Our own tasks have two records, from the two streams. This keeps what they agree on in memory once. */
export function shareTexts(task: TaskRecord, twin: TaskRecord): void {
  task.id = twin.id;
  if (task.name === twin.name) task.name = twin.name;
  if (task.container === twin.container) task.container = twin.container;
}

/** For the executor's own word on an end that was known only by its state. */
export function explainEnd(task: TaskRecord, report: Report): void {
  task.reason = report.reason;
  task.message = report.message;
  task.cause = causeOfEnd(report, task.kill?.cause);
}

/** Its agent is late after a failover. The master, which always gives a reason, has not given it up yet. */
export const isPresumedLost = ({ state, reason }: TaskRecord): boolean =>
  state === 'TASK_UNREACHABLE' && reason === undefined;

export const exitCodeOf = (task: TaskRecord): number | null =>
  task.ended ? (exitCodeInMessage(task.message) ?? (task.state === 'TASK_FINISHED' ? 0 : null)) : null;

/** For going through many tasks, whose lists may all differ. */
export function scalarAmong(resources: readonly Resource[], name: string): number {
  let sum = 0;
  for (const resource of resources) if (resource.name === name) sum = addScalars(sum, scalarOf(resource));
  return sum;
}

const summaries = new Memo<readonly Resource[], ResourceSummary>(KEPT_SUMMARIES, summarizeResources);

/** The list must never change, and neither may its summary. */
export const summaryOf = (resources: readonly Resource[]): ResourceSummary => summaries.get(resources);

export function portsOf({ resources }: TaskRecord): number[] {
  return firstInRanges(normalizeRanges(resources.filter(({ name }) => name === 'ports').flatMap(rangesOf)), MAX_PORTS);
}
