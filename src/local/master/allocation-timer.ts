import { MAX_TIMER_MS } from '../../util/async.js';

/** Rounds fall on a fixed beat, as Mesos's do, but a beat on which nothing can have changed is skipped. */
export class AllocationTimer {
  private timer: NodeJS.Timeout | undefined;
  private dueAt = Infinity;
  private readonly firstBeat = Date.now();

  constructor(
    private readonly allocationMs: number,
    private readonly round: () => void,
  ) {}

  /** For the events on which Mesos does not wait: a new framework or agent, or a revive. */
  now(): void {
    this.runAt(Date.now());
  }

  onNextBeat(after = Date.now()): void {
    const { allocationMs } = this;
    this.runAt(after + allocationMs - ((after - this.firstBeat) % allocationMs));
  }

  stop(): void {
    clearTimeout(this.timer);
    this.dueAt = -Infinity;
  }

  private runAt(time: number): void {
    if (time >= this.dueAt) return;
    clearTimeout(this.timer);
    this.dueAt = time;
    this.timer = setTimeout(
      () => {
        this.dueAt = Infinity;
        this.round();
      },
      Math.max(0, Math.min(time - Date.now(), MAX_TIMER_MS)),
    );
  }
}
