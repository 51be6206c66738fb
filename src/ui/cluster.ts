// What the UI knows of the cluster as a whole, kept current by the daemon's `watch`.
import type { DaemonClient } from '../rpc/daemon-client.js';
import type { Status } from '../rpc/queries.js';
import { sleep } from '../util/async.js';
import { messageOf } from '../util/errors.js';
import type { Time } from '../util/time.js';
import type { LossRow } from '../views/losses.js';

/** However fast events come, lists are asked for no more often than this. */
const REFRESH_MS = 150;
const RETRY_MS = 2000;
const LOSSES_KEPT = 20;

export class Cluster {
  status: Status | undefined;
  /** Set while the daemon does not answer. */
  detached: { since: Time; why: string } | undefined;
  private losses: LossRow[] = [];
  private readonly dismissed = new Set<string>();
  private readonly openedAt = new Date().toISOString();
  private watching: { offers: boolean; stop: AbortController } | undefined;
  private refreshing = false;
  private changed = false;

  constructor(
    private readonly daemon: DaemonClient,
    private readonly listeners: { onChange: () => void; onRefresh: () => void },
  ) {
    const orLocal = daemon.target.cluster === 'local' ? ' (first :local up, if the cluster is down too)' : '';
    daemon.onLinkState = (state) => {
      if (state === 'stopped') this.detach(`The daemon was stopped. Type :start to start it${orLocal}.`);
      if (state === 'lost') this.detach('The daemon died. Starting it again…');
    };
  }

  /** Losses that the operator has not dismissed, and returns that happened while the UI was open. */
  get news(): LossRow[] {
    return this.losses.filter(
      (loss) =>
        !this.dismissed.has(newsKey(loss)) && (loss.state !== 'back' || (loss.returned_at ?? '') > this.openedAt),
    );
  }

  dismissNews(): void {
    this.dismissed.clear();
    for (const loss of this.losses) this.dismissed.add(newsKey(loss));
  }

  /** A held offer is denied to other frameworks, so offers are asked for only while they are on screen. */
  watch(offers: boolean): void {
    if (this.watching?.offers === offers) return;
    const before = this.watching;
    this.watching = { offers, stop: new AbortController() };
    void this.follow(offers, this.watching.stop.signal);
    before?.stop.abort();
  }

  close(): void {
    this.watching?.stop.abort();
  }

  private detach(why: string): void {
    this.detached = { since: this.detached?.since ?? new Date().toISOString(), why };
    this.listeners.onChange();
  }

  private async follow(offers: boolean, signal: AbortSignal): Promise<void> {
    const onItem = (status: Status): void => {
      this.status = status;
      this.detached = undefined;
      this.changed = true;
      if (!this.refreshing) void this.refresh();
    };
    while (!signal.aborted) {
      await this.daemon.query('watch', { offers }, { signal, onItem }).catch((error: unknown) => {
        if (!signal.aborted) this.detach(messageOf(error));
      });
      await sleep(RETRY_MS, signal).catch(() => {});
    }
  }

  private async refresh(): Promise<void> {
    this.refreshing = true;
    while (this.changed) {
      this.changed = false;
      this.listeners.onRefresh();
      const page = await this.daemon.list({ view: 'losses', limit: LOSSES_KEPT, quick: true }).catch(() => undefined);
      this.losses = page?.rows ?? this.losses;
      this.listeners.onChange();
      await sleep(REFRESH_MS);
    }
    this.refreshing = false;
  }
}

/** A loss is news again when it grows or changes state. */
const newsKey = (loss: LossRow): string => `${loss.id} ${loss.state} ${loss.count}`;
