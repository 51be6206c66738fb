import { localUser } from '../client/scheduler/registration.js';
import type { FrameworkSettings } from '../rpc/framework-settings.js';
import type { Changes } from '../util/changes.js';
import type { MesosError } from '../util/errors.js';
import type { EventBody } from '../views/events.js';
import type { Change, Entry } from './state/entries.js';
import { reduce } from './state/reducer.js';
import type { OwnTask, State } from './state/state.js';

/** What the framework needs of the daemon's journal. */
export interface Journal {
  /** How many entries wait to be written. */
  readonly backlog: number;
  /** Why writing fails, while it does. */
  readonly failure: MesosError | undefined;
  /** It is encoded only when it is written, so nothing in it may change. */
  append(entry: Entry): void;
  /** Calls back once all that was appended so far is on disk, however long that takes. */
  afterStored(callback: () => void): void;
  /** Keeps a copy of the journal as it is, and returns its path. */
  setAside(): string;
}

export interface StoreObserver {
  /** Called before a change is announced, once it is on disk. */
  onStored(): void;
  /** Called for every end of a task, whichever change brought it. */
  onTaskEnded(task: OwnTask): void;
}

const DEFAULT_SETTINGS: FrameworkSettings = {
  roles: ['*'],
  user: localUser(),
  failoverTimeoutMs: 7 * 86_400_000,
  holdMs: 30_000,
  maxOffers: 8,
};

/** The state, and the only way to change it: each change goes through the reducer and into the journal. */
export class Store {
  /** The last event that is on disk. Clients see no later one, so a crash never takes a number back. */
  storedSeq: number;
  private readonly observers = new Set<StoreObserver>();
  private awaitingDisk = false;

  constructor(
    readonly state: State,
    readonly journal: Journal,
    private readonly changes: Changes,
  ) {
    this.storedSeq = state.events.seq;
  }

  get settings(): FrameworkSettings {
    return { ...DEFAULT_SETTINGS, ...this.state.settings };
  }

  /** Returns the way to stop. */
  observe(observer: StoreObserver): () => void {
    this.observers.add(observer);
    return () => this.observers.delete(observer);
  }

  record(change: Change): void {
    const entry = change as Entry;
    entry.at = Date.now();
    const ended = reduce(this.state, entry);
    this.journal.append(entry);
    this.changes.version++;
    this.announceWhenStored();
    for (const task of ended) for (const observer of this.observers) observer.onTaskEnded(task);
  }

  note(event: EventBody): void {
    this.record({ kind: 'note', event });
  }

  /** Resolves once every change so far is on disk. Rejects while the disk refuses them. */
  async stored(signal?: AbortSignal): Promise<void> {
    let done = false;
    this.journal.afterStored(() => {
      done = true;
      this.changes.wake();
    });
    await this.changes.until(() => {
      if (!done && this.journal.failure) throw this.journal.failure;
      return done;
    }, signal);
  }

  private announceWhenStored(): void {
    if (this.awaitingDisk) return;
    this.awaitingDisk = true;
    // Once the changes of this turn are all in, one callback covers them.
    queueMicrotask(() => {
      this.awaitingDisk = false;
      const { seq } = this.state.events;
      this.journal.afterStored(() => {
        this.storedSeq = seq;
        for (const observer of this.observers) observer.onStored();
        this.changes.notify();
      });
    });
  }
}
