// Signals a process with all that it started, also those that left its group or outlived their parent.
import { randomUUID } from 'node:crypto';
import { sleep } from '../util/async.js';
import { environmentOf, listProcesses, type ProcessEntry } from './process-table.js';

const MARK_PREFIX = 'MESOS_TS_TREE_';
const POLL_MS = 20;
/** A reading is followed by a rest this many times as long, so that a flood of kills shares a few of them. */
const REST_FACTOR = 4;
const MAX_REST_MS = 250;
/** A process that is stuck in the kernel ignores even SIGKILL. */
const KILL_ROUNDS = 250;

interface Snapshot {
  processes: (ProcessEntry & { marks: string[] })[];
  children: Map<number, ProcessEntry[]>;
}

let knownMarks = new Map<string, string[]>();
let restUntil = 0;
let nextSnapshot: Promise<Snapshot> | undefined;

function takeSnapshot(): Snapshot {
  const marksOf = ({ pid, identity }: ProcessEntry): string[] =>
    knownMarks.get(identity) ?? environmentOf(pid).filter((entry) => entry.startsWith(MARK_PREFIX));
  const processes = listProcesses()
    .filter(({ pid }) => pid !== process.pid)
    .map((entry) => ({ ...entry, marks: marksOf(entry) }));
  knownMarks = new Map(processes.map(({ identity, marks }) => [identity, marks]));
  const children = new Map<number, ProcessEntry[]>();
  for (const entry of processes) {
    if (!children.get(entry.parent)?.push(entry)) children.set(entry.parent, [entry]);
  }
  return { processes, children };
}

/** Trees that ask at the same time share one reading of the process table. */
function snapshot(): Promise<Snapshot> {
  nextSnapshot ??= sleep(Math.max(0, restUntil - performance.now())).then(() => {
    const startedAt = performance.now();
    nextSnapshot = undefined;
    const taken = takeSnapshot();
    restUntil = performance.now() + Math.min(REST_FACTOR * (performance.now() - startedAt), MAX_REST_MS);
    return taken;
  });
  return nextSnapshot;
}

function send(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended, or has become another user's.
  }
}

/**
 * Spawn the root with `detached: true` and with `tree.environment` in its environment, then call `tree.adopt(pid)`.
 * The variable is inherited, which gives away a daemon that has neither parent nor session in the tree.
 */
export class ProcessTree {
  readonly environment: Readonly<Record<string, string>>;
  private root: number | undefined;
  private seen = new Set<string>();

  /** An `id` that was stored finds the tree again after its owner has died. */
  constructor(readonly id: string = randomUUID().replaceAll('-', '')) {
    this.environment = { [MARK_PREFIX + id]: '1' };
  }

  adopt(root: number | undefined): void {
    this.root = root;
  }

  async members(): Promise<ProcessEntry[]> {
    const { processes, children } = await snapshot();
    const mark = `${MARK_PREFIX}${this.id}=1`;
    const found = new Set<ProcessEntry>(
      processes.filter(
        ({ pid, group, session, identity, marks }) =>
          pid === this.root ||
          group === this.root ||
          session === this.root ||
          this.seen.has(identity) ||
          marks.includes(mark),
      ),
    );
    for (const member of found) for (const child of children.get(member.pid) ?? []) found.add(child);
    this.seen = new Set([...found].map(({ identity }) => identity));
    // From here on the root's number may be given to a stranger.
    if (found.size === 0) this.root = undefined;
    return [...found];
  }

  async signal(signal: NodeJS.Signals): Promise<void> {
    for (const { pid } of await this.members()) send(pid, signal);
  }

  /** Sends SIGKILL, and resolves when nothing is left. */
  async kill(): Promise<void> {
    for (let round = 0; round < KILL_ROUNDS; round++) {
      const members = await this.members();
      if (members.length === 0) return;
      for (const { pid } of members) send(pid, 'SIGKILL');
      await sleep(POLL_MS);
    }
  }

  /** Waits until nothing is left, but no longer than `ms`. Says whether the tree has ended. */
  async endsWithin(ms: number): Promise<boolean> {
    const deadline = Date.now() + ms;
    for (let pause = POLL_MS; (await this.members()).length > 0; pause = Math.min(pause * 2, 250)) {
      if (Date.now() >= deadline) return false;
      await sleep(Math.min(pause, deadline - Date.now()));
    }
    return true;
  }

  /** Sends SIGTERM, then SIGKILL to what outlasts the grace period. Resolves when nothing is left. */
  async terminate(graceMs: number): Promise<void> {
    await this.signal('SIGTERM');
    if (!(await this.endsWithin(graceMs))) await this.kill();
  }
}
