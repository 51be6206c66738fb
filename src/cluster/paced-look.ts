// Something that we ask the master for only while someone looks, and within a share of the master's time.
import type { Changes } from '../util/changes.js';

const MIN_INTERVAL_MS = 2000;
/** How much of the master's time may be saved up, so that a few commands in a row each get a new answer. */
const MAX_SAVED_MS = 2000;

export class PacedLook {
  /** When the look began that ended last. */
  lookedAt = 0;
  /** Whether a command that wanted a new answer has had to do with the last one. */
  rationed = false;
  tookMs = 0;
  private saved = { ms: MAX_SAVED_MS, at: 0 };
  private reminder: NodeJS.Timeout | undefined;
  private running: Promise<void> | undefined;

  /**
   * `look` never rejects. Over time, it runs for one part in `restFactor` at most. `changes` is told of each answer,
   * and when the next is due.
   */
  constructor(
    private readonly look: () => Promise<void>,
    private readonly restFactor: number,
    private readonly changes?: Changes,
  ) {}

  get isRecent(): boolean {
    return Date.now() < this.dueAt;
  }

  /** `quick` never waits, and looks in the background if the last answer is old. */
  async refresh(quick: boolean): Promise<void> {
    if (quick) return this.lookIfDue();
    // A look that is under way may have been answered before what the caller has just done.
    await this.running;
    if (this.savedMs() > 0) await this.start();
    else this.rationed = true;
  }

  /** Looks now, whatever the last looks took. */
  async force(): Promise<void> {
    await this.running;
    await this.start();
  }

  async settled(): Promise<void> {
    await this.running;
  }

  private get dueAt(): number {
    return this.lookedAt + Math.max(MIN_INTERVAL_MS, this.tookMs * this.restFactor);
  }

  private lookIfDue(): void {
    const waitMs = Math.max(this.dueAt - Date.now(), -this.savedMs() * this.restFactor);
    if (waitMs <= 0) return void this.start();
    // A client that still looks then asks again. Without one, the looking ends here.
    clearTimeout(this.reminder);
    this.reminder = setTimeout(() => this.changes?.notify(), waitMs).unref();
  }

  private savedMs(): number {
    return Math.min(MAX_SAVED_MS, this.saved.ms + (Date.now() - this.saved.at) / this.restFactor);
  }

  private start(): Promise<void> {
    const started = Date.now();
    this.running ??= this.look().finally(() => {
      this.running = undefined;
      this.rationed = false;
      this.lookedAt = started;
      this.tookMs = Date.now() - started;
      this.saved = { ms: this.savedMs() - this.tookMs, at: Date.now() };
      this.changes?.notify();
    });
    return this.running;
  }
}
