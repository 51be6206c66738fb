// Where tasks' files are: the daemon says, and the agents are then asked directly.
import { setMaxListeners } from 'node:events';
import { MasterConnection } from '../../client/connection.js';
import { RunFolders } from '../../client/files/run-folders.js';
import { exactTaskName } from '../../mesos/ids.js';
import type { DaemonClient } from '../../rpc/daemon-client.js';
import { SandboxFolder } from '../../rpc/sandbox-folder.js';
import type { Sandbox } from '../../rpc/sandbox-queries.js';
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

/** Gives `use` the sandboxes of these tasks and jobs, and ends whatever is still under way on them when it returns. */
export async function withSandboxes<T>(
  daemon: DaemonClient,
  names: string[],
  signal: AbortSignal | undefined,
  use: (sandboxes: TaskSandbox[]) => Promise<T>,
  changing = false,
): Promise<T> {
  const [places, options] = await Promise.all([
    daemon.query('sandboxes', { names, changing }, { signal }),
    daemon.query('connection', null, { signal }),
  ]);
  if (places.length === 0)
    throw new MesosError('not_found', `${listSome(names)} ${names.length === 1 ? 'has' : 'have'} no tasks yet.`);
  const connection = new MasterConnection(options);
  const runs = new RunFolders();
  const scope = new AbortController();
  const cancel = (): void => scope.abort(signal?.reason);
  setMaxListeners(0, scope.signal);
  signal?.addEventListener('abort', cancel);
  if (signal?.aborted) cancel();
  try {
    return await use(places.map((place) => new TaskSandbox(daemon, connection, place, scope.signal, runs)));
  } finally {
    signal?.removeEventListener('abort', cancel);
    scope.abort();
    await connection.close();
  }
}

export function withSandbox<T>(
  daemon: DaemonClient,
  name: string,
  signal: AbortSignal | undefined,
  use: (sandbox: TaskSandbox) => Promise<T>,
  changing = false,
): Promise<T> {
  const useOnly = async (sandboxes: TaskSandbox[]): Promise<T> => {
    if (sandboxes.length === 1) return use(sandboxes[0] as TaskSandbox);
    const ids = listSome(sandboxes.map(({ task }) => task.id));
    throw new MesosError('ambiguous', `${quote(name)} has ${sandboxes.length} tasks. Name one: ${ids}.`);
  };
  return withSandboxes(daemon, [name], signal, useOnly, changing);
}
