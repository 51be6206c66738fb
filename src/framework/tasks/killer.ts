// Sends each stored kill, and again with backoff until its task ends.
import type { OwnTask } from '../state/state.js';
import type { Store } from '../store.js';
import type { Subscription } from '../subscription.js';

const FIRST_REPEAT_MS = 4000;
const MAX_REPEAT_MS = 30_000;

export class Killer {
  /** By the intent, so that a kill asked for again, with another grace period, goes out at once. */
  private sent = new WeakMap<object, { nextAt: number; waitMs: number }>();

  constructor(
    private readonly store: Store,
    private readonly subscription: Pick<Subscription, 'driver' | 'refusals'>,
    /** The ids of the tasks whose accept may yet reach the master. */
    private readonly unsettled: ReadonlySet<string>,
  ) {}

  /** For a new subscription: what was sent on the old one may be lost. */
  forgetSent(): void {
    this.sent = new WeakMap();
  }

  sendDue(): void {
    const now = Date.now();
    if (this.subscription.refusals.waitMs('KILL', now) > 0) return;
    const due = [...this.store.state.killing].filter((task) => this.claim(task, now));
    if (due.length === 0) return;
    this.store.journal.afterStored(() => {
      for (const { id, agentId, kill, ended } of due) {
        if (ended || !kill) continue;
        // One that fails was never under way, and goes out again as soon as the refusals allow.
        this.subscription.driver
          ?.kill(id, { agentId: agentId || undefined, graceMs: kill.graceMs })
          .catch(() => this.sent.delete(kill));
      }
    });
  }

  private claim({ id, kill, doubtSince }: OwnTask, now: number): boolean {
    if (!kill || !this.subscription.driver || this.unsettled.has(id)) return false;
    // The master forgets a kill that it cannot deliver, so this one waits for the task's return.
    if (doubtSince !== undefined) {
      this.sent.delete(kill);
      return false;
    }
    const earlier = this.sent.get(kill);
    if (earlier && now < earlier.nextAt) return false;
    const waitMs = earlier ? Math.min(MAX_REPEAT_MS, earlier.waitMs * 2) : FIRST_REPEAT_MS;
    this.sent.set(kill, { nextAt: now + waitMs, waitMs });
    return true;
  }
}
