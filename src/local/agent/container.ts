// A container without isolation: a sandbox, an environment, and the processes that were started in it.
import type { StdioOptions } from 'node:child_process';
import { appendFileSync, closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import type { CommandInfo, ContainerID, ContainerInfo, ContainerStatus, Resource } from '../../generated/types.js';
import type { ProcessEntry } from '../../system/process-table.js';
import { deferred } from '../../util/async.js';
import { LOOPBACK } from '../messages.js';
import { SIGKILL, variablesOf, type Processes, type Spawned } from './processes.js';
import type { Account } from './sandbox.js';

/** Throws for a named network, as an agent with no CNI networks does. */
export function checkNetworks(info: ContainerInfo | undefined): void {
  const name = info?.network_infos?.find((network) => network.name !== undefined)?.name;
  if (name !== undefined) throw new Error(`Unknown CNI network '${name}'`);
}

export class Container {
  /** Those that have ended stay, so that they can be waited for, until they are removed. */
  readonly nested = new Map<string, Container>();
  /** Whom its processes run as, if not as us. */
  account: Account | undefined;
  main: Spawned | undefined;
  /** Those of its task, if it is a group's. */
  resources: Resource[] | undefined;
  private readonly stopping = new AbortController();
  private readonly end = deferred<number>();
  /** Fires as soon as it is being destroyed. */
  readonly signal = this.stopping.signal;
  /** The wait status, once nothing of it is left. */
  readonly ended = this.end.promise;

  constructor(
    readonly processes: Processes,
    readonly id: ContainerID,
    readonly sandbox: string,
    readonly env: Record<string, string>,
  ) {}

  get status(): ContainerStatus {
    const network_infos = [{ ip_addresses: [{ ip_address: LOOPBACK }] }];
    return { container_id: this.id, network_infos, executor_pid: this.main?.child?.pid };
  }

  nest(name: string, sandbox = this.sandbox): Container {
    const env = { ...this.env, MESOS_SANDBOX: sandbox };
    const child = new Container(this.processes, { value: name, parent: this.id }, sandbox, env);
    child.account = this.account;
    this.nested.set(name, child);
    return child;
  }

  /** Adds a line to the sandbox's stderr. */
  complain(line: string): void {
    try {
      appendFileSync(join(this.sandbox, 'stderr'), line);
    } catch {
      // The task has removed its own sandbox.
    }
  }

  /** Starts a process whose end is the caller's business. */
  spawn(command: CommandInfo, stdio: StdioOptions, complain = (line: string) => this.complain(line)): Spawned {
    const env = { ...this.env, ...variablesOf(command) };
    return this.processes.spawn(command, { cwd: this.sandbox, env, stdio, ...this.account }, complain);
  }

  /** Starts a process that writes to the sandbox's stdout and stderr. */
  spawnLogged(command: CommandInfo): Spawned {
    const logs = ['stdout', 'stderr'].map((name) => openSync(join(this.sandbox, name), 'a'));
    const spawned = this.spawn(command, ['ignore', ...logs]);
    logs.forEach((descriptor) => closeSync(descriptor));
    return spawned;
  }

  /** Makes the container last as long as this process. */
  follow(main: Spawned): void {
    this.main = main;
    void main.exited.then((status) => this.destroy(status));
  }

  async members(): Promise<ProcessEntry[]> {
    if (this.signal.aborted) return [];
    const parts = await Promise.all([
      this.main?.tree.members() ?? [],
      ...[...this.nested.values()].map((child) => child.members()),
    ]);
    return parts.flat();
  }

  destroy(waitStatus: number = SIGKILL): Promise<number> {
    if (!this.signal.aborted) {
      this.stopping.abort();
      const parts = [this.main?.destroy(), ...[...this.nested.values()].map((child) => child.destroy())];
      void Promise.allSettled(parts.flatMap((part) => (part ? [part] : []))).then(() => this.end.resolve(waitStatus));
    }
    return this.ended;
  }
}
