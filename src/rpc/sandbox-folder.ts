// A task's files on its agent, for the daemon and its clients alike.
import { AgentClient } from '../client/agent-client.js';
import type { MasterConnection } from '../client/connection.js';
import { patiently } from '../client/files/patience.js';
import { pieceOf, READ_BYTES, type Piece, type RemoteFolder } from '../client/files/remote-file.js';
import { RunFolders } from '../client/files/run-folders.js';
import type { agent, FileInfo } from '../generated/types.js';
import { codeOf, MesosError } from '../util/errors.js';
import { quote } from '../util/text.js';
import type { TaskRow } from '../views/tasks.js';
import type { Sandbox } from './sandbox-queries.js';

export const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

/** An agent lists a link as what it points to, and refuses only when it is asked to follow one out of the sandbox. */
export class LeadsOutside extends MesosError {
  constructor(path: string) {
    super('refused', `${quote(path)} is a link that leads out of the sandbox.`);
  }
}

function explainRefusal(path: string, error: unknown): never {
  const isOutside = error instanceof MesosError && error.status === 400 && error.message.includes(' is inaccessible');
  throw isOutside ? new LeadsOutside(path) : error;
}

export class SandboxFolder implements RemoteFolder {
  /** On the agent. It is set once it can change no more. */
  private path: string | undefined;

  constructor(
    private readonly connection: MasterConnection,
    public place: Sandbox,
    private readonly placeNow: () => Promise<Sandbox | undefined>,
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

  private get hasOwnExecutorId(): boolean {
    return this.task.executor_id?.includes(this.task.id) === true;
  }

  /** An agent may come back at another address. */
  async refresh(): Promise<void> {
    this.place = (await this.placeNow()) ?? this.place;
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
    }).catch((error: unknown) => explainRefusal(file, error));
    return pieceOf(reply?.read_file);
  }

  /** Sorted by name, with paths counted from the sandbox. */
  async list(folder: string): Promise<FileInfo[]> {
    const prefix = folder && `${folder}/`;
    const path = (await this.locate()) + (folder && `/${folder}`);
    const reply = await this.ask({ type: 'LIST_FILES', list_files: { path } }).catch((error: unknown) =>
      explainRefusal(folder, error),
    );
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

  private patiently<T>(asking: (signal: AbortSignal) => Promise<T>): Promise<T> {
    return patiently(`The agent ${this.host}`, this.signal, asking);
  }
}
