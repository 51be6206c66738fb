// Does for a list of masters what a ZooKeeper watch does: it notices a leader that has frozen and been replaced.
// A frozen master still accepts connections, so without this only its missing heartbeats would tell.
import { setTimeout as delay } from 'node:timers/promises';

/** A master that has not answered by then is tried after the others. */
const HEAD_START_MS = 500;
const CHECK_MS = 2000;
export const PROBE_TIMEOUT_MS = 1500;

/** `leader` is `host:port`, in the masters' own spelling, which need not be ours. */
export interface Opinion {
  silent?: boolean;
  leader?: string;
}

export interface MasterListOptions {
  /** Asks one master who leads. It never rejects. */
  ask: (url: string) => Promise<Opinion>;
  /** The masters from which a reply or an event is awaited. */
  awaited: () => string[];
  onReplaced: (url: string) => void;
}

export class MasterList {
  /** Whom each master last named. A leader names itself. */
  private readonly named = new Map<string, string | undefined>();
  private readonly checking = new Set<string>();
  private readonly timer = setInterval(() => this.checkAwaited(), CHECK_MS).unref();

  constructor(
    private readonly urls: string[],
    private readonly options: MasterListOptions,
  ) {}

  /** In the order given, but with the silent ones last. */
  async *inTurn(): AsyncGenerator<string> {
    const late = delay<Opinion>(HEAD_START_MS, { silent: true }, { ref: false });
    const asked = this.urls.map((url) => ({ url, opinion: Promise.race([this.ask(url), late]) }));
    const silent: string[] = [];
    for (const { url, opinion } of asked) {
      if ((await opinion).silent) silent.push(url);
      else yield url;
    }
    yield* silent;
  }

  close(): void {
    clearInterval(this.timer);
  }

  private async ask(url: string): Promise<Opinion> {
    const opinion = await this.options.ask(url);
    if (!opinion.silent) this.named.set(url, opinion.leader);
    return opinion;
  }

  private checkAwaited(): void {
    for (const url of this.options.awaited()) {
      if (this.checking.has(url)) continue;
      this.checking.add(url);
      void this.check(url).finally(() => this.checking.delete(url));
    }
  }

  /** Silence alone is not enough: a busy leader is slow too, and subscribing again would only add to its load. */
  private async check(url: string): Promise<void> {
    if (!(await this.ask(url)).silent) return;
    const ownNames = [this.named.get(url), new URL(url).host];
    const opinions = await Promise.all(this.urls.filter((other) => other !== url).map((other) => this.ask(other)));
    const leaders = opinions.flatMap(({ leader }) => leader ?? []);
    if (leaders.length > 0 && !leaders.some((leader) => ownNames.includes(leader))) this.options.onReplaced(url);
  }
}
