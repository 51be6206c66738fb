// Gives each job's plan its facts, and records what the plan asks for. The launcher does the starting.
import { isService, type Job, type OwnTask } from '../state/state.js';
import type { Store } from '../store.js';
import type { Obstacles } from './obstacles.js';
import { planJob, type JobPlan } from './plan.js';

/**
 * How long a job must be stalled before its old tasks count as being in the way. Offers get a round even if no agent
 * seems to have room, and many if one does, because a quota or another framework's hold does not show there.
 */
const STALLED_MS = { noRoom: 1000, room: 15_000 };

/**
 * What a task reported while no daemon listened comes one update at a time, and the master's own answer is as old as
 * the first of them. So a service is judged only once its tasks have been quiet for a moment.
 */
const CATCH_UP_MS = { quiet: 2000, most: 30_000 };

export interface Lookout {
  /** The tasks that the master has been asked about and has not answered for. Undefined with no subscription. */
  unconfirmed(): ReadonlySet<OwnTask> | undefined;
  /** Undefined while the job could not be launched wherever there was room. */
  obstaclesOf(job: Job): Obstacles | undefined;
}

export class Supervisor {
  private readonly changed = new Set<Job>();
  private readonly stalls = new WeakMap<Job, { since: number; inTheWay: OwnTask[] }>();
  /** When the subscription began, and when each job last heard of a task from before that. */
  private subscribedAt = Date.now();
  private readonly lastNewsAt = new WeakMap<Job, number>();

  constructor(
    private readonly store: Store,
    private readonly lookout: Lookout,
  ) {}

  planOf(job: Job, now: number): JobPlan {
    return planJob(job, { state: this.store.state, now, inTheWay: this.stalls.get(job)?.inTheWay });
  }

  /** The jobs with a task that counts as running, but may have ended unheard. Undefined with no subscription. */
  unsureJobs(): Set<Job | undefined> | undefined {
    const unconfirmed = this.lookout.unconfirmed();
    if (!unconfirmed) return undefined;
    const unanswered = [...unconfirmed].filter(({ state }) => state === 'TASK_RUNNING').map(({ job }) => job);
    return new Set([...unanswered, ...this.catchingUp(Date.now())]);
  }

  onSubscribed(now: number): void {
    this.subscribedAt = now;
  }

  onTaskChanged(task: OwnTask): void {
    if (!task.job) return;
    this.changed.add(task.job);
    if (this.sawAbsence(task)) this.lastNewsAt.set(task.job, Date.now());
  }

  /** For after any change. A job that waits for others is among the waiting. */
  followChanges(now: number): void {
    for (const job of this.store.state.waitingJobs) if (job.awaiting) this.changed.add(job);
    this.carryOut(this.changed, now);
    this.changed.clear();
  }

  tick(now: number): void {
    const jobs = [...this.store.state.jobs.values()].filter((job) => !job.cancelled);
    for (const job of jobs) this.watchStall(job, now);
    this.carryOut(jobs, now);
  }

  private sawAbsence({ createdAt = 0 }: OwnTask): boolean {
    return createdAt < this.subscribedAt;
  }

  private catchingUp(now: number): Job[] {
    if (now >= this.subscribedAt + CATCH_UP_MS.most) return [];
    return [...this.store.state.jobsByName.values()].filter((job) => {
      const [oldest] = job.live;
      const lastAt = Math.max(this.subscribedAt, this.lastNewsAt.get(job) ?? 0);
      return isService(job) && oldest !== undefined && this.sawAbsence(oldest) && now < lastAt + CATCH_UP_MS.quiet;
    });
  }

  private watchStall(job: Job, now: number): void {
    const obstacles = job.covered.size > 0 && this.planOf(job, now).stalled && this.lookout.obstaclesOf(job);
    if (!obstacles) return void this.stalls.delete(job);
    const { since = now } = this.stalls.get(job) ?? {};
    const isDue = now - since >= STALLED_MS[obstacles.hasRoom ? 'room' : 'noRoom'];
    this.stalls.set(job, { since, inTheWay: isDue ? obstacles.tasks : [] });
  }

  /** A task may have died while no daemon listened, so nothing is concluded until the master has confirmed it. */
  private carryOut(jobs: Iterable<Job>, now: number): void {
    let unsure: Set<Job | undefined> | undefined;
    for (const job of jobs) {
      const plan = this.planOf(job, now);
      if (!plan.stalled) this.stalls.delete(job);
      const changes = plan.changes();
      if (changes.length === 0) continue;
      if (!(unsure ??= this.unsureJobs())) return;
      const awaited = job.awaiting ? job.spec.after?.map((name) => this.store.state.jobsByName.get(name)) : undefined;
      if (unsure.has(job) || awaited?.some((other) => unsure?.has(other))) continue;
      this.stalls.delete(job);
      for (const change of changes) this.store.record(change);
    }
  }
}
