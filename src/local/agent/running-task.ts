// One task under the command executor or the default executor: its process, its checks and its death.
import type { TaskInfo, TaskState, TaskStatus } from '../../generated/types.js';
import { fromNanoseconds } from '../../mesos/durations.js';
import { watchHealth } from '../../system/health-check.js';
import { MAX_TIMER_MS } from '../../util/async.js';
import { emptyCheckStatus, watchCheck } from './checks.js';
import type { Container } from './container.js';
import { describeExit, variablesOf, type Spawned } from './processes.js';
import { spawnMain } from './switchboard.js';

export const DEFAULT_GRACE_MS = 3000;

/** A real executor lingers this long, which is all the time that a killed shell's children get. */
const LINGER_MS = 1000;

export type Report = (state: TaskState, more?: Partial<TaskStatus>) => void;

export class RunningTask {
  /** The last state, once the process has ended. */
  readonly ended: Promise<TaskState>;
  private readonly process: Spawned;
  private readonly checking = new AbortController();
  private readonly timers: NodeJS.Timeout[] = [];
  /** What later updates repeat. */
  private readonly findings: Pick<TaskStatus, 'healthy' | 'check_status'>;
  private killedFor: 'request' | 'health' | 'time' | undefined;
  private exited = false;

  constructor(
    private readonly info: TaskInfo,
    private readonly container: Container,
    private readonly report: Report,
    private readonly reportsKilling: boolean,
  ) {
    this.process = container.main = spawnMain(container, info.command, info.container?.tty_info);
    this.findings = { check_status: info.check && emptyCheckStatus(info.check) };
    report('TASK_RUNNING', this.findings);
    this.startChecks();
    if (info.max_completion_time?.nanoseconds)
      this.after(fromNanoseconds(info.max_completion_time), () => this.kill(0, 'time'));
    this.ended = this.process.exited.then((status) => this.conclude(status));
  }

  /** A second kill can shorten the grace period, but not lengthen it. */
  kill(graceMs = this.ownGraceMs, cause: RunningTask['killedFor'] = 'request'): void {
    if (this.exited) return;
    const { tree } = this.process;
    if (!this.killedFor) {
      this.killedFor = cause;
      this.checking.abort();
      if (this.reportsKilling && cause !== 'time') this.report('TASK_KILLING', this.emptyCheck);
      void tree.signal('SIGTERM');
    }
    this.after(graceMs, () => void tree.kill());
  }

  private get ownGraceMs(): number {
    const grace = this.info.kill_policy?.grace_period;
    return grace ? fromNanoseconds(grace) : DEFAULT_GRACE_MS;
  }

  private get emptyCheck(): Partial<TaskStatus> {
    return { check_status: this.info.check && emptyCheckStatus(this.info.check) };
  }

  private after(ms: number, action: () => void): void {
    this.timers.push(setTimeout(action, Math.min(ms, MAX_TIMER_MS)));
  }

  private startChecks(): void {
    const { check, health_check, command } = this.info;
    const { signal } = this.checking;
    const found = (finding: RunningTask['findings'], reason: TaskStatus['reason']): void =>
      this.report('TASK_RUNNING', { ...Object.assign(this.findings, finding), reason });
    if (check)
      void watchCheck(check, this.container, signal, (check_status) =>
        found({ check_status }, 'REASON_TASK_CHECK_STATUS_UPDATED'),
      );
    if (!health_check) return;
    void watchHealth(health_check, {
      env: { ...this.container.env, ...variablesOf(command), ...this.process.tree.environment },
      cwd: this.container.sandbox,
      signal,
      onHealth: (healthy, fatal) => {
        found({ healthy }, 'REASON_TASK_HEALTH_CHECK_STATUS_UPDATED');
        if (fatal) this.kill(undefined, 'health');
      },
    });
  }

  private async conclude(waitStatus: number): Promise<TaskState> {
    const { killedFor } = this;
    this.exited = true;
    this.checking.abort();
    if (killedFor) await this.process.tree.endsWithin(LINGER_MS);
    this.timers.forEach((timer) => clearTimeout(timer));
    if (killedFor) await this.process.tree.kill();

    const failed = killedFor === 'time' || (!killedFor && waitStatus !== 0);
    const state = failed ? 'TASK_FAILED' : killedFor ? 'TASK_KILLED' : 'TASK_FINISHED';
    this.report(state, {
      ...this.emptyCheck,
      message: `Command ${describeExit(waitStatus)}`,
      reason: killedFor === 'time' ? 'REASON_MAX_COMPLETION_TIME_REACHED' : undefined,
      healthy: killedFor === 'health' ? false : undefined,
    });
    return state;
  }
}
