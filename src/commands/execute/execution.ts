// A framework that lives for one workload, and reports in mesos-execute's words.
import type { SchedulerDriver } from '../../client/scheduler/driver.js';
import type { Offer, TaskStatus } from '../../generated/types.js';
import { exitCodeInMessage } from '../../mesos/exit-codes.js';
import { stringifyJson } from '../../mesos/json.js';
import { isFinalState } from '../../mesos/task-states.js';
import { abortable, deferred, MAX_TIMER_MS } from '../../util/async.js';
import { messageOf, type MesosError } from '../../util/errors.js';
import { type Cli, safeJson } from '../core/cli.js';
import { TaskLost } from '../core/exit.js';
import { launchOn } from './launch.js';
import type { Workload } from './workload.js';

/** Long enough for an election, short enough for a wrong address. */
const FIRST_CONTACT_MS = 5000;
const TEARDOWN_MS = 5000;
const EXPLAIN_WAIT_MS = 3000;
const KILL_AGAIN_MS = 10_000;

/** A call that fails is a disconnection, after which the driver reconciles. */
const ignore = (): void => {};

function statusLines({ state, task_id, message, source, reason, healthy }: TaskStatus): string[] {
  const details = {
    message: message && `'${message}'`,
    source,
    reason,
    'healthy?': healthy === undefined ? undefined : Number(healthy),
  };
  return [
    `Received status update ${state} for task '${task_id.value}'`,
    ...Object.entries(details).flatMap(([label, value]) => (value === undefined ? [] : [`  ${label}: ${value}`])),
  ];
}

/** Nothing if the cluster, rather than the task, is the cause. */
function exitCodeOf({ state, message, source }: TaskStatus): number | undefined {
  if (state === 'TASK_FINISHED') return 0;
  const code = exitCodeInMessage(message);
  if (code !== undefined) return code || 1;
  return (state === 'TASK_FAILED' && source === 'SOURCE_EXECUTOR') || state === 'TASK_KILLED' ? 1 : undefined;
}

/**
 * The ending that brought a group down, whose other tasks are then killed.
 * The order of arrival does not tell, because Mesos keeps updates in order only within one task.
 */
function firstFailure(endings: TaskStatus[]): TaskStatus | undefined {
  const failures = endings
    .filter(({ state }) => state !== 'TASK_FINISHED')
    .toSorted((a, b) => (a.timestamp ?? 0) - (b.timestamp ?? 0));
  return failures.find(({ state }) => state !== 'TASK_KILLED') ?? failures[0];
}

export class Execution {
  private launched = false;
  private lacking: string | undefined;
  private readonly endings = new Map<string, TaskStatus>();
  private readonly timers = new Map<string, NodeJS.Timeout>();
  private readonly done = deferred();

  constructor(
    private readonly cli: Cli,
    private readonly driver: SchedulerDriver,
    private readonly workload: Workload,
    private readonly killAfterMs: number | undefined,
  ) {}

  /** Gives the exit code. The framework is gone afterwards, however this ends. */
  async run(): Promise<number> {
    const { cli, driver } = this;
    const began = Date.now();
    driver
      .on('registered', (id) => this.say(`Subscribed with ID ${id}`))
      .on('offers', (offers) => this.consider(offers))
      .on('statusUpdate', (status) => this.updated(status))
      .on('disconnected', (error) => this.disconnected(error, Date.now() - began));
    try {
      await abortable(driver.start(), cli.signal);
      const aborted = driver.join().then(({ error }) => {
        if (error) throw new TaskLost(`The framework has ended: ${messageOf(error)}`);
      });
      await abortable(Promise.race([this.done.promise, aborted]), cli.signal);
    } finally {
      for (const timer of this.timers.values()) clearTimeout(timer);
      // With no failover timeout, the master removes the framework even if this call is lost.
      await abortable(driver.teardown(), AbortSignal.timeout(TEARDOWN_MS)).catch(ignore);
      await driver.abort();
    }
    const failure = firstFailure([...this.endings.values()]);
    const code = failure ? exitCodeOf(failure) : 0;
    if (code !== undefined) return code;
    throw new TaskLost(
      `${failure?.task_id.value} ended as ${failure?.state}: ${failure?.message ?? 'no reason was given'}`,
    );
  }

  private say(line: string): void {
    if (!this.cli.options.json && !this.cli.options.quiet) this.cli.print(line);
  }

  private disconnected(error: MesosError, elapsedMs: number): void {
    if (this.driver.frameworkId === undefined && elapsedMs > FIRST_CONTACT_MS) throw error;
    if (this.driver.frameworkId !== undefined) this.after('disconnected', 0, () => this.cli.warn(error.message));
  }

  private consider(offers: Offer[]): void {
    const declined = offers.filter((offer) => this.launched || !this.tryLaunch(offer));
    if (declined.length > 0) this.driver.decline(declined.map(({ id }) => id.value)).catch(ignore);
    this.after('waiting', EXPLAIN_WAIT_MS, () => {
      if (!this.launched) this.cli.note(`Waiting for an offer with enough ${this.lacking}.`);
    });
  }

  private tryLaunch(offer: Offer): boolean {
    const launch = launchOn(offer, this.workload);
    if ('lacking' in launch) {
      this.lacking = launch.lacking;
      return false;
    }
    this.launched = true;
    this.driver.suppress().catch(ignore);
    this.driver.accept([offer.id.value], [launch.operation]).catch((error: MesosError) => {
      if (error.code !== 'unreachable') this.done.reject(new TaskLost(`The launch was refused: ${error.message}`));
    });
    const { tasks, group } = this.workload;
    const ids = tasks.map(({ task_id }) => task_id.value);
    const what = group ? `task group with tasks [ ${ids.join(', ')} ]` : `task '${tasks[0]?.name}'`;
    this.say(`Submitted ${what} to agent '${offer.agent_id.value}'`);
    if (this.cli.options.quiet) for (const id of ids) this.cli.print(id);
    return true;
  }

  private updated(status: TaskStatus): void {
    const { state, task_id, agent_id } = status;
    if (this.endings.has(task_id.value)) return;
    for (const line of statusLines(status)) this.say(line);
    if (this.cli.options.json) this.cli.printRaw(safeJson(stringifyJson(status)));
    if (state === 'TASK_RUNNING' && this.killAfterMs !== undefined) {
      this.after(`kill ${task_id.value}`, this.killAfterMs, () => {
        if (!this.endings.has(task_id.value))
          this.say(`Asked to kill task '${task_id.value}' on agent '${agent_id?.value}'`);
        this.killUntilEnded(task_id.value, agent_id?.value);
      });
    }
    if (isFinalState(state) || state === 'TASK_LOST' || state === 'TASK_UNKNOWN')
      this.endings.set(task_id.value, status);
    if (this.endings.size === this.workload.tasks.length) this.done.resolve();
  }

  private killUntilEnded(taskId: string, agentId: string | undefined): void {
    if (this.endings.has(taskId)) return;
    this.driver.kill(taskId, { agentId }).catch(ignore);
    this.timers.set(
      `kill ${taskId}`,
      setTimeout(() => this.killUntilEnded(taskId, agentId), KILL_AGAIN_MS),
    );
  }

  /** Once for each name. */
  private after(name: string, ms: number, act: () => void): void {
    if (!this.timers.has(name)) this.timers.set(name, setTimeout(act, Math.min(ms, MAX_TIMER_MS)));
  }
}
