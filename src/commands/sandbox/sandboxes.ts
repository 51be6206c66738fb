// Where tasks' files are: the daemon says, and the agents are then asked directly.
import { setMaxListeners } from 'node:events';
import { AgentClient } from '../../client/agent-client.js';
import { MasterConnection } from '../../client/connection.js';
import type { Piece, RemoteFolder } from '../../client/files/remote-file.js';
import { RunFolders } from '../../client/files/run-folders.js';
import type { agent, FileInfo } from '../../generated/types.js';
import { exactTaskName } from '../../mesos/ids.js';
import type { DaemonClient } from '../../rpc/daemon-client.js';
import type { Sandbox } from '../../rpc/queries.js';
import { codeOf, invalid, MesosError } from '../../util/errors.js';
import { listSome, quote } from '../../util/text.js';
import type { TaskRow } from '../../views/tasks.js';

const AGENT_TIMEOUT_MS = 8000;
const READ_BYTES = 2 ** 20;

/** A path inside a sandbox as a user wrote it, without its empty and `.` parts. */
export function pathInSandbox(text: string): string {
  const parts = text.split('/').filter((part) => part !== '' && part !== '.');
  if (parts.includes('..')) throw invalid(`${quote(text)} leaves the sandbox. Write a path without '..'.`);
  return parts.join('/');
}

export const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

export class TaskSandbox implements RemoteFolder {
  /** On the agent. It is set once it can change no more. */
  private path: string | undefined;

  constructor(
    private readonly daemon: DaemonClient,
    private readonly connection: MasterConnection,
    public place: Sandbox,
    readonly signal: AbortSignal,
    private readonly runs = new RunFolders(),
  ) {}

  get task(): TaskRow {
    return this.place.task;
  }

  get host(): string {
    return this.task.hostname ?? this.task.agent_id;
  }

  get agent(): AgentClient {
    const { agent_url, agent_state } = this.place;
    if (agent_url) return new AgentClient(this.connection, agent_url);
    const why = this.task.agent_id ? `its agent, ${this.host}, is ${agent_state ?? 'unknown'}` : 'it has no agent yet';
    throw new MesosError('unreachable', `Cannot reach the sandbox of ${this.task.name}: ${why}.`);
  }

  private get exactName(): string {
    return exactTaskName(this.task.framework_id, this.task.id);
  }

  private get hasOwnExecutorId(): boolean {
    return this.task.executor_id?.includes(this.task.id) === true;
  }

  /** An agent may come back at another address. */
  async refresh(): Promise<void> {
    const [place] = await this.daemon.query('sandboxes', { names: [this.exactName] }, { signal: this.signal });
    this.place = place ?? this.place;
  }

  /** Resolves when the task has ended, or has reached `state`. */
  async waitFor(state?: string): Promise<void> {
    const { task } = await this.daemon.query('wait', { task: this.exactName, state }, { signal: this.signal });
    this.place = { ...this.place, task };
  }

  /** Whether `runs/latest` is known to be no other task's. Until a task reports, a reused id leads to the run before. */
  async hasOwnRun(): Promise<boolean> {
    if (this.hasOwnExecutorId) return true;
    if (this.place.container_ids.length === 0) await this.refresh();
    return this.place.container_ids.length > 0;
  }

  async read(file: string, offset: number, length = READ_BYTES): Promise<Piece> {
    const reply = await this.ask({
      type: 'READ_FILE',
      read_file: { path: `${await this.locate()}/${file}`, offset, length },
    });
    const { data = new Uint8Array(), size = 0 } = reply?.read_file ?? {};
    return { data: Buffer.from(data.buffer, data.byteOffset, data.length), size };
  }

  /** Sorted by name, with paths counted from the sandbox. */
  async list(folder: string): Promise<FileInfo[]> {
    const prefix = folder && `${folder}/`;
    const path = (await this.locate()) + (folder && `/${folder}`);
    const reply = await this.ask({ type: 'LIST_FILES', list_files: { path } });
    return (reply?.list_files?.file_infos ?? [])
      .map((entry) => ({ ...entry, path: prefix + baseName(entry.path) }))
      .sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  /** Why the agent has no such file. */
  async explainMissing(file: string): Promise<MesosError> {
    const { name, ended, state } = this.task;
    const entries = await this.list('').catch(() => undefined);
    if (entries?.length === 0 && ended) {
      return new MesosError(
        'not_found',
        `${name} never started, so it has no ${quote(file)}. ${this.task.message ?? ''}`.trim(),
      );
    }
    if (entries) {
      return new MesosError(
        'not_found',
        `The sandbox of ${name} has no ${quote(file)}. 'mesos-ts ls' shows what it has.`,
      );
    }
    const neverRan = state === 'TASK_ERROR' || state === 'TASK_DROPPED';
    const why = !ended
      ? 'it has not started yet'
      : neverRan
        ? 'it never ran'
        : `${this.host} has collected it, as agents do some time after a task ends`;
    return new MesosError('not_found', `${name} has no sandbox: ${why}.`);
  }

  private async locate(): Promise<string> {
    if (this.path) return this.path;
    // Only a task's reports name its containers.
    if (this.place.container_ids.length === 0) await this.refresh();
    const {
      latest_run: latest,
      subfolder,
      container_ids: [containerId, nested],
      task,
    } = this.place;
    const findable = containerId !== undefined || (task.ended && !this.hasOwnExecutorId);
    const run = findable && { agentId: task.agent_id, taskId: task.id, containerId, latest };
    const folder = (run && (await this.patiently((signal) => this.runs.find(this.agent, run, signal)))) || latest;
    // If a group's executor itself failed to start, only that executor's own files say why.
    const stillborn = task.ended && subfolder !== '' && !nested && !(await this.exists(folder + subfolder));
    const path = stillborn ? folder : folder + subfolder;
    if (task.ended || (containerId && (nested || !subfolder))) this.path = path;
    return path;
  }

  private async exists(path: string): Promise<boolean> {
    try {
      await this.ask({ type: 'LIST_FILES', list_files: { path } });
      return true;
    } catch (error) {
      if (codeOf(error) === 'not_found') return false;
      throw error;
    }
  }

  private ask(call: agent.Call): Promise<agent.Response | undefined> {
    return this.patiently((signal) => this.agent.call(call, { signal }));
  }

  private async patiently<T>(asking: (signal: AbortSignal) => Promise<T>): Promise<T> {
    // Not AbortSignal.any, which on Node 20 keeps a little of each signal for as long as the longest-lived one.
    const limit = new AbortController();
    const cancel = (): void => limit.abort(this.signal.reason);
    const silent = (): MesosError => new MesosError('unreachable', `The agent ${this.host} does not answer.`);
    const timer = setTimeout(() => limit.abort(silent()), AGENT_TIMEOUT_MS);
    this.signal.addEventListener('abort', cancel);
    if (this.signal.aborted) cancel();
    try {
      return await asking(limit.signal);
    } finally {
      clearTimeout(timer);
      this.signal.removeEventListener('abort', cancel);
    }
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
