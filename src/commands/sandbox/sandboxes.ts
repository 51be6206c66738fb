// Where tasks' files are: the daemon says, and the agents are then asked directly.
import { setMaxListeners } from 'node:events';
import { MasterConnection } from '../../client/connection.js';
import { RunFolders } from '../../client/files/run-folders.js';
import { exactTaskName } from '../../mesos/ids.js';
import type { DaemonClient } from '../../rpc/daemon-client.js';
import { SandboxFolder } from '../../rpc/sandbox-folder.js';
import type { Sandbox, TaskChoice } from '../../rpc/sandbox-queries.js';
import { invalid, MesosError } from '../../util/errors.js';
import { listSome, quote } from '../../util/text.js';

/** A path inside a sandbox as a user wrote it, without its empty and `.` parts. */
export function pathInSandbox(text: string): string {
  const parts = text.split('/').filter((part) => part !== '' && part !== '.');
  if (parts.includes('..')) throw invalid(`${quote(text)} leaves the sandbox. Write a path without '..'.`);
  return parts.join('/');
}

const exactName = ({ task }: Sandbox): string => exactTaskName(task.framework_id, task.id);

/** A sandbox as a client of the daemon has it. */
export class TaskSandbox extends SandboxFolder {
  constructor(
    private readonly daemon: DaemonClient,
    connection: MasterConnection,
    place: Sandbox,
    signal: AbortSignal,
    runs?: RunFolders,
  ) {
    const placeNow = async () => (await daemon.query('sandboxes', { names: [exactName(place)] }, { signal }))[0];
    super(connection, place, placeNow, signal, runs);
  }

  /** Resolves when the task has ended, or has reached `state`. */
  async waitFor(state?: string): Promise<void> {
    const { task } = await this.daemon.query('wait', { task: exactName(this.place), state }, { signal: this.signal });
    this.place = { ...this.place, task };
  }
}

/** Tasks go by their names, unless two have the same. */
export function labelsOf(sandboxes: TaskSandbox[]): (sandbox: TaskSandbox) => string {
  const unique = new Set(sandboxes.map(({ task }) => task.name)).size === sandboxes.length;
  return ({ task }) => (unique ? task.name : task.id);
}

/** A connection of our own, with the daemon's settings, which lasts until `signal` fires. */
export async function connect(daemon: DaemonClient, signal: AbortSignal): Promise<MasterConnection> {
  const connection = new MasterConnection(await daemon.query('connection', null, { signal }));
  setMaxListeners(0, signal);
  if (signal.aborted) void connection.close();
  else signal.addEventListener('abort', () => void connection.close());
  return connection;
}

/** Gives `use` a signal that also fires when it returns, which ends whatever is still under way. */
export async function scoped<T>(signal: AbortSignal | undefined, use: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const scope = new AbortController();
  const cancel = (): void => scope.abort(signal?.reason);
  signal?.addEventListener('abort', cancel);
  if (signal?.aborted) cancel();
  try {
    return await use(scope.signal);
  } finally {
    signal?.removeEventListener('abort', cancel);
    scope.abort();
  }
}

export function withSandboxes<T>(
  daemon: DaemonClient,
  choice: TaskChoice,
  outer: AbortSignal | undefined,
  use: (sandboxes: TaskSandbox[]) => Promise<T>,
): Promise<T> {
  return scoped(outer, async (signal) => {
    const [places, connection] = await Promise.all([
      daemon.query('sandboxes', choice, { signal }),
      connect(daemon, signal),
    ]);
    const runs = new RunFolders();
    return use(places.map((place) => new TaskSandbox(daemon, connection, place, signal, runs)));
  });
}

function onlySandbox(name: string, sandboxes: TaskSandbox[]): TaskSandbox {
  if (sandboxes.length === 1) return sandboxes[0] as TaskSandbox;
  const ids = listSome(sandboxes.map(({ task }) => task.id));
  throw new MesosError('ambiguous', `${quote(name)} has ${sandboxes.length} tasks. Name one: ${ids}.`);
}

export function withSandbox<T>(
  daemon: DaemonClient,
  name: string,
  signal: AbortSignal | undefined,
  use: (sandbox: TaskSandbox) => Promise<T>,
  changing = false,
): Promise<T> {
  return withSandboxes(daemon, { names: [name], changing }, signal, (all) => use(onlySandbox(name, all)));
}
