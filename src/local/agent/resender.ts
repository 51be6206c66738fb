const MAX_PAUSE_MS = 600_000;

/** Sends something again and again, at doubling intervals, until it is acknowledged. */
export class Resender {
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly firstPauseMs: number,
    private readonly send: () => void,
  ) {}

  start(pauseMs = this.firstPauseMs): void {
    this.stop();
    this.timer = setTimeout(() => this.start(Math.min(2 * pauseMs, MAX_PAUSE_MS)), pauseMs);
    this.send();
  }

  stop(): void {
    clearTimeout(this.timer);
  }
}
