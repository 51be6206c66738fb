// Appends to the journal in batches, so that one sync covers all that came while the last was under way.
import { closeSync, fdatasync, fstatSync, ftruncateSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Entry } from '../framework/state/entries.js';
import { reduce } from '../framework/state/reducer.js';
import { snapshot } from '../framework/state/snapshot.js';
import { emptyState } from '../framework/state/state.js';
import type { Journal } from '../framework/store.js';
import { quietly, syncFolder } from '../system/private-files.js';
import { codeOf, MesosError, messageOf } from '../util/errors.js';
import { JOURNAL_VERSION, replayJournal, rewriteJournal, writeEntries } from './journal-file.js';

const sync = promisify(fdatasync);

const RETRY_MS = 500;
const MIN_COMPACTION_BYTES = 2 ** 18;
/** Compaction then costs a fixed share of the writing, and the file stays within this multiple of the live state. */
const GROWTH_FACTOR = 3;
/** Roughly what a snapshot takes for one task or one event. */
const BYTES_PER_ITEM = 800;

export class FileJournal implements Journal {
  readonly state = emptyState();
  failure: MesosError | undefined;
  private readonly path: string;
  private descriptor: number | undefined;
  private size: number;
  private compactedSize = 0;
  /** They take less room than their lines would, because they share most of what they hold with the state. */
  private waiting: Entry[] = [];
  private callbacks: (() => void)[] = [];
  private flushing = false;
  private readonly copiesOwed: { path: string; entries: Entry[] }[] = [];

  /** `onFailure` is called when writing starts or stops failing. */
  constructor(
    private readonly folder: string,
    private readonly onFailure?: () => void,
  ) {
    this.path = join(folder, 'journal.jsonl');
    const { size, version } = replayJournal(this.path, (entry) => reduce(this.state, entry));
    this.size = size;
    // An older file is not appended to, so the first write replaces it with a snapshot of today's version.
    if (size > 0 && version === JOURNAL_VERSION) this.descriptor = openSync(this.path, 'a');
  }

  get backlog(): number {
    return this.waiting.length;
  }

  get isEmpty(): boolean {
    return this.size === 0 && this.backlog === 0;
  }

  append(entry: Entry): void {
    this.waiting.push(entry);
    this.flushSoon();
  }

  afterStored(callback: () => void): void {
    this.callbacks.push(callback);
    this.flushSoon();
  }

  /** If the copy cannot be written now, nothing more is stored until it has been. */
  setAside(): string {
    const path = join(this.folder, `removed-${Date.now()}.jsonl`);
    this.copiesOwed.push({ path, entries: structuredClone([...snapshot(this.state, Date.now())]) });
    try {
      this.writeCopies();
    } catch {
      // The flush tries again, and reports the failure.
      this.flushSoon();
    }
    return path;
  }

  private writeCopies(): void {
    for (let copy; (copy = this.copiesOwed[0]); this.copiesOwed.shift()) {
      const { descriptor } = rewriteJournal(copy.path, copy.entries);
      quietly(() => closeSync(descriptor));
      syncFolder(this.folder);
    }
  }

  private flushSoon(): void {
    if (this.flushing) return;
    this.flushing = true;
    setImmediate(() => void this.flush());
  }

  private async flush(): Promise<void> {
    const { waiting, callbacks } = this;
    this.waiting = [];
    this.callbacks = [];
    try {
      this.writeCopies();
      if (waiting.length > 0) await this.write(waiting);
    } catch (error) {
      this.waiting = waiting.concat(this.waiting);
      this.callbacks = callbacks.concat(this.callbacks);
      this.setFailure(error);
      setTimeout(() => void this.flush(), RETRY_MS);
      return;
    }
    this.setFailure(undefined);
    this.flushing = false;
    if (this.backlog > 0 || this.callbacks.length > 0) this.flushSoon();
    for (const callback of callbacks) callback();
  }

  private async write(entries: Entry[]): Promise<void> {
    // The state already holds what the lines say, so a snapshot stands for them.
    if (this.descriptor === undefined) return this.compact();
    const wasDeleted = fstatSync(this.descriptor).nlink === 0;
    if ((wasDeleted || this.isOverdue()) && this.tryToCompact()) return;
    // A write that failed may have left half a line.
    if (this.failure) ftruncateSync(this.descriptor, this.size);
    const bytes = writeEntries(this.descriptor, entries);
    await sync(this.descriptor);
    this.size += bytes;
  }

  private isOverdue(): boolean {
    const { tasks, events } = this.state;
    const liveBytes = (tasks.size + events.seq - events.keptAfter) * BYTES_PER_ITEM;
    // The last snapshot's size guards against an estimate that is too low.
    return this.size > Math.max(MIN_COMPACTION_BYTES, liveBytes * GROWTH_FACTOR, this.compactedSize * 1.5);
  }

  /** A disk with no room for a second copy may still have room for the lines. */
  private tryToCompact(): boolean {
    try {
      this.compact();
      return true;
    } catch (error) {
      if (this.descriptor === undefined) throw error;
      this.compactedSize = this.size;
      return false;
    }
  }

  /** If it fails once the old file is replaced, no descriptor is left, so the next write is a snapshot again. */
  private compact(): void {
    const { descriptor, size } = rewriteJournal(this.path, snapshot(this.state, Date.now()));
    const replaced = this.descriptor;
    this.descriptor = undefined;
    this.size = this.compactedSize = size;
    if (replaced !== undefined) quietly(() => closeSync(replaced));
    try {
      syncFolder(this.folder);
    } catch (error) {
      quietly(() => closeSync(descriptor));
      throw error;
    }
    this.descriptor = descriptor;
  }

  private setFailure(error: unknown): void {
    const failure = error ? new MesosError('failed', this.describe(error)) : undefined;
    if (failure?.message === this.failure?.message) return;
    this.failure = failure;
    this.onFailure?.();
  }

  private describe(error: unknown): string {
    const isFull = ['ENOSPC', 'EDQUOT', 'EFBIG'].includes(codeOf(error) ?? '');
    const [why, remedy] = isFull ? ['the disk is full', 'Free some space'] : [messageOf(error), 'Mend that'];
    return `Cannot write ${this.path}: ${why}. Nothing is launched, killed or acknowledged until it can be stored. ${remedy}, and the daemon goes on.`;
  }
}
