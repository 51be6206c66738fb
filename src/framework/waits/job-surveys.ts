// Offers show a job what is too small, but never why none come. So for a job that is stuck, the cluster is surveyed.
import type { ClusterWatch } from '../../cluster/cluster-watch.js';
import { REST_FACTOR } from '../../cluster/gauge-watch.js';
import { PacedLook } from '../../cluster/paced-look.js';
import type { Changes } from '../../util/changes.js';
import type { Reason } from '../../views/reasons.js';
import type { WaitReason } from '../jobs/wait-reason.js';
import type { PlacementRequest } from '../placement/place.js';
import type { Job } from '../state/state.js';
import type { Store } from '../store.js';
import { capacityOf, refreshCapacity, type Capacity } from './capacity.js';
import { survey, type Survey } from './survey.js';
import { reasonsOf } from './wording.js';

const GOOD_FOR_MS = 60_000;
/** With very many jobs, each look takes those that have waited longest for one. */
const LOOK_MS = 500;

/** Whether a placement can tell this by itself, from the resources that it was given. */
export const showsInOffers = ({ kind }: Reason): boolean => ['size', 'constraint', 'ports'].includes(kind);

export interface Finding {
  survey: Survey;
  reasons: Reason[];
}

export class JobSurveys {
  private readonly deciding = new WeakMap<Job, { reason: Reason | undefined; at: number; queued: number }>();
  private readonly queuedAtTick = new WeakMap<Job, number>();
  private readonly look = new PacedLook(() => this.surveyWaiting().catch(() => {}), REST_FACTOR);

  constructor(
    private readonly store: Store,
    private readonly cluster: ClusterWatch,
    private readonly changes: Changes,
    private readonly placementWanted: (job: Job) => PlacementRequest | undefined,
  ) {}

  /** As our framework finds it, or as a framework of one other role would. */
  async capacity(quick: boolean, role?: string): Promise<Capacity> {
    await refreshCapacity(this.cluster, quick);
    const roles = role === undefined ? this.store.settings.roles : [role];
    return capacityOf(this.cluster, { roles, frameworkId: this.store.state.frameworkId });
  }

  /** Undefined if no instance wants a place now. */
  async of(job: Job, capacity: Capacity): Promise<Finding | undefined> {
    const request = this.placementWanted(job);
    const queued = job.queue.size;
    const found = request && (await survey(capacity, request));
    const reasons = found ? reasonsOf(found, capacity) : [];
    const before = this.deciding.get(job)?.reason?.message;
    this.deciding.set(job, { reason: reasons[0], at: Date.now(), queued });
    if (reasons[0]?.message !== before) this.changes.notify();
    return found && { survey: found, reasons };
  }

  /** For a command that is about to show why jobs wait. */
  async refresh(): Promise<void> {
    if (this.store.state.waitingJobs.size > 0 && this.cluster.loaded) await this.look.refresh(false);
  }

  /** For as long as somebody looks. Work that is being placed needs no explaining. */
  tick(): void {
    let isStuck = false;
    for (const job of this.store.state.waitingJobs) {
      isStuck ||= this.queuedAtTick.get(job) === job.queue.size && this.placementWanted(job) !== undefined;
      this.queuedAtTick.set(job, job.queue.size);
    }
    if (isStuck && this.cluster.loaded) void this.look.refresh(true);
  }

  /** By the last survey, if that still holds. */
  decidingReason(job: Job): Reason | undefined {
    const { reason, at = 0, queued } = this.deciding.get(job) ?? {};
    return queued === job.queue.size && Date.now() - at <= GOOD_FOR_MS ? reason : undefined;
  }

  /** What the job's own offers show is first-hand, so it stays unless the survey knows a deeper reason. */
  deepen(job: Job, seen: WaitReason): WaitReason {
    const reason = this.decidingReason(job);
    if (!reason) return seen;
    const isDeeper = seen.kind === 'no_offer' || (seen.kind === 'no_fit' && !showsInOffers(reason));
    return isDeeper ? { kind: 'held', reason } : seen;
  }

  private async surveyWaiting(): Promise<void> {
    const surveyedAt = (job: Job): number => this.deciding.get(job)?.at ?? 0;
    const jobs = [...this.store.state.waitingJobs].sort((a, b) => surveyedAt(a) - surveyedAt(b));
    const capacity = await this.capacity(false);
    const until = Date.now() + LOOK_MS;
    for (const job of jobs) if (Date.now() < until) await this.of(job, capacity);
  }
}
