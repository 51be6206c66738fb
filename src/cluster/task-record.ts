// What is kept of a task, ours or another framework's. There may be hundreds of thousands, so it is small.
import type { ContainerID, Resource, TaskStatus } from '../generated/types.js';
import { causeOfEnd, type Cause } from '../mesos/causes.js';
import { exitCodeInMessage } from '../mesos/exit-codes.js';
import { firstInRanges } from '../mesos/ranges.js';
import { isRanges, summarizeResources, type ResourceSummary } from '../mesos/resource-summary.js';
import { isDoubtfulState, isFinalState } from '../mesos/task-states.js';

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
  /** The states before the present one: time, state, reason and message of each, in one flat list. */
  earlier: (number | string | undefined | null)[] | undefined;
}

export const KEPT_ENDED_TASKS = 10_000;

const KEPT_STATES = 16;
export const FIELDS_PER_STATE = 4;
const MAX_MESSAGE_CHARACTERS = 2000;
const MAX_SHARED_LISTS = 5000;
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
  if (task.updatedAt !== undefined) {
    // `concat` allocates exactly; `push` would reserve half as much again.
    const present = [task.updatedAt, task.state, task.reason, task.message];
    task.earlier = task.earlier?.slice(-(KEPT_STATES - 1) * FIELDS_PER_STATE).concat(present) ?? present;
  }
  task.state = report.state;
  task.ended = endsTask(report);
  task.reason = report.reason;
  task.message = report.message;
  task.healthy = isDoubtfulState(task.state) && !task.ended ? undefined : (report.healthy ?? task.healthy);
  task.cause = task.ended ? causeOfEnd(report, task.kill?.cause) : undefined;
  task.container = report.container ?? task.container;
  task.updatedAt = at;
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

const sharedLists = new Map<string, Resource[]>();
let lastAsked: Resource[] | undefined;
let lastShared: Resource[] = [];

/** Most tasks and agents have the same resources as many others, and can share one list. */
export function shareResources(resources: Resource[] = []): Resource[] {
  if (resources === lastAsked) return lastShared;
  const key = JSON.stringify(resources);
  if (sharedLists.size >= MAX_SHARED_LISTS) sharedLists.clear();
  lastAsked = resources;
  lastShared = sharedLists.get(key) ?? resources;
  sharedLists.set(key, lastShared);
  return lastShared;
}

const summaries = new WeakMap<readonly Resource[], ResourceSummary>();

export function summaryOf(resources: readonly Resource[]): ResourceSummary {
  let summary = summaries.get(resources);
  if (!summary) summaries.set(resources, (summary = summarizeResources(resources)));
  return summary;
}

export function portsOf({ resources }: TaskRecord): number[] {
  const ports = summaryOf(resources)['ports'];
  return ports !== undefined && isRanges(ports) ? firstInRanges(ports, MAX_PORTS) : [];
}

/** When the task first came to this state, as far back as its history goes. */
export function firstTimeIn(
  { earlier = [], state: present, updatedAt }: TaskRecord,
  state: string,
): number | undefined {
  const position = earlier.findIndex((value, at) => at % FIELDS_PER_STATE === 1 && value === state);
  return position >= 0 ? (earlier[position - 1] as number) : present === state ? updatedAt : undefined;
}
