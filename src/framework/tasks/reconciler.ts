// Settles doubt by asking the master, with backoff, until every task is accounted for.
import { NOT_BACK, type AgentRecord } from '../../cluster/records.js';
import { JOB_DEFAULTS } from '../../job/spec.js';
import { isDoubtfulState } from '../../mesos/task-states.js';
import { liveTasks, type OwnTask } from '../state/state.js';
import type { Store } from '../store.js';
import type { Subscription } from '../subscription.js';

const FIRST_WAIT_MS = 500;
const MAX_WAIT_MS = 30_000;
/** How long a launch or a lost task may be silent before we ask about it. */
const SILENCE_MS = 10_000;
/** Mesos may drop the updates that a master makes, so everything is asked about now and then. */
const EVERYTHING_MS = 15 * 60_000;
const TASKS_PER_CALL = 1000;

const replacementDue = ({ job, doubtSince, replaced, kill, mainId }: OwnTask, now: number): boolean =>
  job !== undefined &&
  !job.oneOff &&
  replaced !== 'lost' &&
  !kill &&
  mainId === undefined &&
  doubtSince !== undefined &&
  now >= doubtSince + (job.spec.replaceAfterSeconds ?? JOB_DEFAULTS.replaceAfterSeconds) * 1000;

export class Reconciler {
  readonly unanswered = new Set<OwnTask>();
  askedAllAt = 0;
  private waitMs = FIRST_WAIT_MS;
  private timer: NodeJS.Timeout | undefined;
  private sweptAt = 0;

  constructor(
    private readonly store: Store,
    private readonly subscription: Pick<Subscription, 'driver'>,
    /** The ids of the tasks whose accept may yet reach the master. */
    private readonly unsettled: ReadonlySet<string>,
  ) {}

  /** Starts with the implicit form, which also brings the tasks that we have no record of. */
  askAboutAll(): void {
    this.askedAllAt = Date.now();
    for (const task of liveTasks(this.store.state)) this.unanswered.add(task);
    this.subscription.driver?.reconcile([]).catch(() => (this.askedAllAt = 0));
    this.waitMs = FIRST_WAIT_MS;
    this.scheduleRound();
  }

  ask(tasks: Iterable<OwnTask>): void {
    const fresh = [...new Set(tasks)].filter((task) => !task.ended && !this.unanswered.has(task));
    if (fresh.length === 0) return;
    for (const task of fresh) this.unanswered.add(task);
    this.send(fresh);
    this.waitMs = FIRST_WAIT_MS;
    this.scheduleRound();
  }

  /**
   * After a failover the master keeps silent on the tasks of an agent that has not come back. It sends no update
   * when the agent does, or when it gives the agent up, but from then on it answers.
   */
  onAgentChanged(agent: AgentRecord): void {
    const tasks = [...(this.store.state.liveByAgent.get(agent.id) ?? [])];
    if (agent.recovered && agent.state === 'disconnected') {
      for (const { id, state } of tasks)
        if (!isDoubtfulState(state)) this.store.record({ kind: 'update', id, ...NOT_BACK });
      return;
    }
    const inDoubt = tasks.filter(
      (task) => agent.recovered || task.doubtSince !== undefined || this.unanswered.has(task),
    );
    // Their next round may be half a minute away.
    for (const task of inDoubt) this.unanswered.delete(task);
    this.ask(inDoubt);
  }

  /** A lost task is replaced only on a fresh answer, never on the clock alone, which also runs while a laptop sleeps. */
  heardOf(task: OwnTask, reportedState: string): void {
    if (this.unanswered.size > 0) this.unanswered.delete(task);
    if (
      task.doubtSince !== undefined &&
      !task.ended &&
      isDoubtfulState(reportedState) &&
      replacementDue(task, Date.now())
    ) {
      this.store.record({ kind: 'replace', id: task.id, cause: 'lost' });
    }
  }

  tick(now: number): void {
    const { unheard, doubtful } = this.store.state;
    if (now - this.askedAllAt > EVERYTHING_MS) return this.askAboutAll();
    // While a large job is still going out, silence is expected, and questions would queue ahead of its launches.
    const sweep = now - this.sweptAt >= SILENCE_MS && this.unsettled.size < TASKS_PER_CALL;
    if (sweep) this.sweptAt = now;
    const silent = (task: OwnTask): boolean => sweep && now - (task.updatedAt ?? 0) >= SILENCE_MS;
    this.ask([...(sweep ? unheard : []), ...doubtful].filter((task) => silent(task) || replacementDue(task, now)));
  }

  private scheduleRound(): void {
    clearTimeout(this.timer);
    const before = this.unanswered.size;
    if (before === 0) return;
    this.timer = setTimeout(() => {
      for (const task of this.unanswered) if (task.ended) this.unanswered.delete(task);
      if (!this.subscription.driver) return;
      // While many answers are still coming in, asking again would only double them.
      if (before - this.unanswered.size < TASKS_PER_CALL) {
        this.send([...this.unanswered]);
        this.waitMs = Math.min(MAX_WAIT_MS, this.waitMs * 2);
      }
      this.scheduleRound();
    }, this.waitMs).unref();
  }

  /** Naming the agent is what lets the master say that a task never ran. */
  private send(tasks: OwnTask[]): void {
    const asked = tasks
      .filter(({ id }) => !this.unsettled.has(id))
      .map(({ id, agentId }) => ({ taskId: id, agentId: agentId || undefined }));
    for (let from = 0; from < asked.length; from += TASKS_PER_CALL) {
      this.subscription.driver?.reconcile(asked.slice(from, from + TASKS_PER_CALL)).catch(() => {});
    }
  }
}
