// Records as clients see them.
import { isoTime } from '../cluster/event-log.js';
import { isLost, rolesOf, usedBy, type AgentRecord, type FrameworkRecord } from '../cluster/records.js';
import { exitCodeOf, summaryOf, type TaskRecord } from '../cluster/task-record.js';
import type { Offer } from '../generated/types.js';
import { summarizeAttributes, summarizeByRole, summarizeResources } from '../mesos/resource-summary.js';
import type { AgentRow, FrameworkRow, JobRow, JobState, OfferRow, TaskRow, Time } from '../views/rows.js';
import { describeWait, type WaitReason } from './jobs/wait-reason.js';
import { maintenanceStart, roleOf } from './placement/slots.js';
import { jobHasEnded, unreachableOf } from './state/jobs.js';
import type { Job, OwnTask } from './state/state.js';

export const timeOrNull = (ms: number | undefined): Time | null => (ms === undefined ? null : isoTime(ms));

export const isOwn = (task: TaskRecord): task is OwnTask => 'executor' in task;

export const hearsMessages = (task: OwnTask): boolean => task.executor === 'built-in' || task.executor === 'custom';

export const offerRow = (offer: Offer, expiresAt: number): OfferRow => ({
  id: offer.id.value,
  agent_id: offer.agent_id.value,
  hostname: offer.hostname,
  role: roleOf(offer),
  resources: summarizeResources(offer.resources),
  resources_by_role: summarizeByRole(offer.resources),
  attributes: summarizeAttributes(offer.attributes),
  expires_at: isoTime(expiresAt),
  maintenance_at: timeOrNull(maintenanceStart(offer, Date.now())),
});

export function taskRow(task: TaskRecord, hostname: string | undefined, framework: string): TaskRow {
  const own = isOwn(task) ? task : undefined;
  const job = own?.job?.oneOff ? undefined : own?.job;
  return {
    id: task.id,
    name: task.name,
    state: task.state,
    ended: task.ended,
    agent_id: task.agentId,
    hostname: hostname ?? null,
    resources: summaryOf(task.resources),
    reason: task.reason ?? null,
    message: task.message ?? null,
    exit_code: exitCodeOf(task),
    healthy: task.healthy ?? null,
    framework_id: task.frameworkId,
    framework,
    executor_id: task.executorId ?? task.id,
    job: job?.spec.id ?? null,
    index: (job && own?.index) ?? null,
    kill_pending: own?.kill !== undefined && !task.ended,
    hears_messages: own !== undefined && !task.ended && hearsMessages(own),
    created_at: timeOrNull(task.createdAt),
    updated_at: timeOrNull(task.updatedAt),
    cause: task.cause ?? null,
    attempt: own?.attempt ?? null,
  };
}

export const agentRow = (agent: AgentRecord, tasks: readonly TaskRecord[]): AgentRow => ({
  id: agent.id,
  hostname: agent.hostname ?? null,
  state: agent.state,
  resources: summaryOf(agent.resources),
  used: isLost(agent.state) ? {} : (agent.allocated ?? summarizeResources(usedBy(tasks))),
  attributes: summarizeAttributes(agent.attributes),
  tasks: tasks.length,
  lost_at: timeOrNull(agent.lostAt),
  maintenance_at: timeOrNull(agent.maintenanceAt),
});

/** Scalars only, summed once for each list of resources that tasks share: ports mean nothing across agents. */
export function frameworkRow({ id, info, connected, tasks }: FrameworkRecord, ours: boolean): FrameworkRow {
  const users = new Map<TaskRecord['resources'], number>();
  for (const { ended, resources } of tasks.values()) if (!ended) users.set(resources, (users.get(resources) ?? 0) + 1);
  const used: Record<string, number> = {};
  let live = 0;
  for (const [resources, times] of users) {
    live += times;
    for (const { name, scalar } of resources)
      if (scalar) used[name] = Math.round(((used[name] ?? 0) + scalar.value * times) * 1000) / 1000;
  }
  return { id, name: info.name, roles: rolesOf(info), connected, user: info.user, tasks: live, used, ours };
}

function jobState(job: Job, ended: boolean): JobState {
  if (job.cancelled) return 'cancelled';
  if (ended) return job.counts.failed > 0 ? 'failed' : 'finished';
  return job.counts.active === 0 && job.counts.queued > 0 && job.live.size === 0 ? 'waiting' : 'running';
}

export function jobRow(job: Job, waiting: WaitReason | undefined): JobRow {
  const ended = jobHasEnded(job);
  const unreachable = unreachableOf(job);
  return {
    name: job.spec.id,
    state: jobState(job, ended),
    ended,
    instances: job.instances.length,
    queued: job.counts.queued,
    running: job.counts.active - unreachable,
    finished: job.counts.finished,
    failed: job.cancelled ? 0 : job.counts.failed,
    waiting_for: waiting ? describeWait(waiting) : null,
    failure: job.failure ?? null,
    submitted_at: isoTime(job.submittedAt),
    unreachable,
  };
}
