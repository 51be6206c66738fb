// What the cluster wants back. Negotiable: it asks, by an inverse offer. Strict: we see it only as it happens.
import { createHash } from 'node:crypto';
import type { InverseOffer, Resource } from '../../generated/types.js';
import { killGraceMs } from '../../job/spec.js';
import { fromNanoseconds } from '../../mesos/durations.js';
import { summarizeResources } from '../../mesos/resource-summary.js';
import type { Changes } from '../../util/changes.js';
import { timeOrNull } from '../../util/time.js';
import type { PreemptionRow } from '../../views/preemptions.js';
import { specOf, type OwnTask } from '../state/state.js';
import type { Store } from '../store.js';
import type { Subscription } from '../subscription.js';

/** An answered inverse offer is never rescinded. It comes again after this long, unless its maintenance is cancelled. */
const ASK_AGAIN_MS = 5000;
const FORGOTTEN_MS = 20_000;
/** A strict preemption can be over in milliseconds, so one that is done stays in view for a while. */
const SHOWN_WHEN_DONE_MS = 60_000;
const KEPT_DONE = 200;

interface Preemption extends Pick<PreemptionRow, 'id' | 'kind' | 'cause'> {
  agentId: string;
  deadline: number | undefined;
  tasks: Set<OwnTask>;
  /** What an inverse offer names. Without any, it wants the whole agent. */
  resources?: Resource[];
  /** The inverse offer that waits for an answer. */
  offerId?: string;
  /** Its answer is on the way. */
  replying?: boolean;
  heardAt: number;
  doneAt?: number;
}

const idOf = (...parts: unknown[]): string => `P${createHash('sha256').update(parts.join()).digest('hex').slice(0, 6)}`;

function strictCause({ state, reason, ended }: OwnTask): PreemptionRow['cause'] | undefined {
  if (reason === 'REASON_AGENT_DRAINING') return 'drain';
  if (reason === 'REASON_CONTAINER_PREEMPTED') return 'revoked';
  return ended && state === 'TASK_LOST' && reason?.startsWith('REASON_AGENT_REMOVED') ? 'machine_down' : undefined;
}

export class Preemptions {
  private readonly byId = new Map<string, Preemption>();

  constructor(
    private readonly store: Store,
    private readonly subscription: Pick<Subscription, 'driver' | 'refusals'>,
    private readonly changes: Changes,
  ) {}

  /** Those that touch no task of ours are left out. */
  rows(withOld = false): PreemptionRow[] {
    const recent = Date.now() - SHOWN_WHEN_DONE_MS;
    return [...this.byId.values()]
      .filter(({ tasks, doneAt }) => tasks.size > 0 && (withOld || (doneAt ?? Infinity) > recent))
      .map((preemption) => this.row(preemption));
  }

  /** The agents that we have agreed to leave, or that a job is leaving by itself. */
  vacating(): Set<string> {
    const leaving = ({ id, kind, tasks }: Preemption): boolean =>
      kind === 'negotiable' &&
      (this.store.state.answers.get(id)?.answer === 'accepted' || [...tasks].some((task) => task.replaced === 'moved'));
    return new Set([...this.byId.values()].filter(leaving).map(({ agentId }) => agentId));
  }

  /** The same window comes again and again under new ids, so it is known by its agent and time. */
  receive({ id: offerId, agent_id: agent, unavailability: { start, duration }, resources }: InverseOffer): void {
    if (!agent) return;
    const id = idOf(agent.value, start.nanoseconds, duration?.nanoseconds);
    const preemption = this.byId.get(id) ?? {
      id,
      kind: 'negotiable',
      cause: 'maintenance',
      agentId: agent.value,
      deadline: fromNanoseconds(start),
      tasks: new Set(),
      resources,
      heardAt: 0,
    };
    this.byId.set(id, Object.assign(preemption, { offerId: offerId.value, heardAt: Date.now() }));
    this.review(preemption);
  }

  rescind(offerId: string): void {
    this.forget((preemption) => preemption.offerId === offerId);
  }

  /** For agents whose window we have just cancelled or moved. The inverse offer of a new one may be here already. */
  cancel(agentIds: string[], rescheduled: boolean): void {
    this.forget(
      ({ kind, agentId, offerId, heardAt }) =>
        kind === 'negotiable' &&
        agentIds.includes(agentId) &&
        !(rescheduled && (offerId !== undefined || Date.now() - heardAt < 1000)),
    );
  }

  /** Inverse offers die with their subscription, and come again on the next. */
  onDisconnected(): void {
    for (const preemption of this.byId.values()) Object.assign(preemption, { offerId: undefined, replying: false });
  }

  onConnected(): void {
    for (const preemption of this.byId.values()) preemption.heardAt = Date.now();
  }

  onTaskChanged(task: OwnTask): void {
    const cause = strictCause(task);
    if (!cause) return;
    const now = Date.now();
    const ongoing = (other: Preemption): boolean =>
      other.cause === cause &&
      other.agentId === task.agentId &&
      (other.tasks.has(task) || now - other.heardAt < ASK_AGAIN_MS);
    const id = idOf(task.id, cause);
    const preemption = [...this.byId.values()].find(ongoing) ?? {
      id,
      kind: 'strict',
      cause,
      agentId: task.agentId,
      deadline: now,
      tasks: new Set(),
      heardAt: now,
    };
    this.byId.set(preemption.id, preemption);
    if (preemption.tasks.has(task)) return;
    preemption.tasks.add(task);
    preemption.doneAt = undefined;
    // Mesos gives no warning, so the only countdown is the kill's grace period.
    if (!task.ended) preemption.deadline = Math.max(preemption.deadline ?? 0, now + killGraceMs(specOf(task)));
    this.announce(preemption);
  }

  answer(id: string, answer: 'accepted' | 'declined'): void {
    const preemption = this.byId.get(id);
    if (!preemption) return;
    this.store.record({ kind: 'answer', preemption: id, answer });
    this.announce(preemption);
    this.review(preemption);
  }

  /** Whether the master has yet to take our answer. */
  owesAnswer(id: string): boolean {
    const preemption = this.byId.get(id);
    return preemption?.replying === true || (preemption?.offerId !== undefined && this.store.state.answers.has(id));
  }

  tick(now: number): void {
    this.forget(
      ({ kind, offerId, heardAt }) => kind === 'negotiable' && offerId === undefined && now - heardAt > FORGOTTEN_MS,
    );
    const done: Preemption[] = [];
    for (const preemption of this.byId.values()) {
      if (preemption.kind === 'negotiable') this.review(preemption);
      if (preemption.tasks.size === 0 || !isDone(preemption)) continue;
      preemption.doneAt ??= now;
      if (now - preemption.doneAt < SHOWN_WHEN_DONE_MS + FORGOTTEN_MS) this.changes.notify();
      if (preemption.kind === 'strict') done.push(preemption);
    }
    for (const { id } of done.slice(0, -KEPT_DONE)) this.byId.delete(id);
  }

  private forget(matches: (preemption: Preemption) => boolean): void {
    for (const preemption of this.byId.values()) {
      if (matches(preemption) && this.byId.delete(preemption.id)) this.changes.notify();
    }
  }

  /** Takes in the tasks that are on the agent now, lets their jobs answer, and acts on the answer. */
  private review(preemption: Preemption): void {
    const { state } = this.store;
    const live = state.liveByAgent.get(preemption.agentId) ?? [];
    const arrived = live.filter((task) => !preemption.tasks.has(task));
    for (const task of arrived) preemption.tasks.add(task);
    if (arrived.length > 0) {
      preemption.doneAt = undefined;
      this.announce(preemption);
    }

    const policies = live.map((task) => task.job?.spec.onPreemption ?? 'ask');
    if (!state.answers.has(preemption.id) && live.length > 0 && !policies.includes('ask')) {
      return this.answer(preemption.id, policies.includes('stay') ? 'declined' : 'accepted');
    }
    const { answer, at: answeredAt = 0 } = state.answers.get(preemption.id) ?? {};
    // A task that was put there by name after the answer was meant to be there.
    const leaves = ({ job, createdAt = 0 }: OwnTask): boolean =>
      job?.spec.onPreemption === 'move' || (answer === 'accepted' && createdAt <= answeredAt);
    for (const task of live.filter(leaves)) this.vacate(task);
    if (answer) this.reply(preemption, answer);
  }

  private vacate({ id, job, kill, replaced, mainId }: OwnTask): void {
    if (kill || replaced || mainId !== undefined) return;
    this.store.record(
      job && !job.oneOff ? { kind: 'replace', id, cause: 'moved' } : { kind: 'kill', ids: [id], cause: 'preempted' },
    );
  }

  private reply(preemption: Preemption, answer: 'accepted' | 'declined'): void {
    const { offerId } = preemption;
    const type = answer === 'accepted' ? 'ACCEPT_INVERSE_OFFERS' : 'DECLINE_INVERSE_OFFERS';
    if (offerId === undefined || this.subscription.refusals.waitMs(type) > 0) return;
    Object.assign(preemption, { offerId: undefined, heardAt: Date.now(), replying: true });
    this.store.journal.afterStored(() => {
      const call = answer === 'accepted' ? 'acceptInverseOffers' : 'declineInverseOffers';
      void this.subscription.driver?.[call]([offerId], { refuseMs: ASK_AGAIN_MS })
        .catch(() => (preemption.offerId ??= offerId))
        .finally(() => {
          preemption.replying = false;
          this.changes.wake();
        });
    });
  }

  private announce(preemption: Preemption): void {
    this.store.note({ type: 'preemption', ...this.row(preemption) });
  }

  private row(preemption: Preemption): PreemptionRow {
    const { id, kind, cause, agentId, deadline, resources } = preemption;
    const done = isDone(preemption);
    const tasks = [...preemption.tasks].filter((task) => done || kind === 'strict' || !task.ended);
    return {
      id,
      kind,
      cause,
      agent_id: agentId,
      hostname: tasks[0]?.hostname ?? null,
      task_ids: tasks.map((task) => task.id),
      task_names: tasks.map((task) => task.name),
      resources: summarizeResources(resources ?? tasks.flatMap((task) => task.resources)),
      deadline: timeOrNull(deadline),
      answer: this.store.state.answers.get(id)?.answer ?? null,
      done,
    };
  }
}

const isDone = ({ tasks }: Preemption): boolean => [...tasks].every((task) => task.ended);
