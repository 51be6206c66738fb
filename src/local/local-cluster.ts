// What the library's user can do with the local cluster.
import type { ConnectionOptions } from '../mesos/connection.js';
import type { LocalAgent } from '../system/local-control.js';

/** How long a fault lasts: a few seconds, unless one of these is given. */
export interface Outage {
  ms?: number;
  until?: Promise<unknown>;
}

/** Where a method takes an agent, that is its hostname or its id. */
export interface LocalCluster {
  readonly url: string;
  /** What a client needs, the credential included. It stays valid across a failover. */
  readonly connection: ConnectionOptions;
  readonly agents: LocalAgent[];
  /** Cuts an agent off, and has the master mark it unreachable at once. Its tasks run on. */
  lose(agent: string): Promise<void>;
  /** Brings a lost agent back. One that was shut down starts again, under a new id. */
  restore(agent: string): Promise<void>;
  /** Takes an agent's process away for a while. Resolves when it has registered again. */
  restart(agent: string, outage?: Outage): Promise<void>;
  /** Replaces the master with one that knows only what the agents tell it. Resolves when that one leads. */
  failover(outage?: Outage): Promise<void>;
  /** Ends what uses revocable resources on an agent. */
  preempt(agent: string): Promise<void>;
  /** @internal Shuts an agent down in an orderly way. */
  shutDown(agent: string): Promise<void>;
  /** Ends every process that the cluster started. */
  close(): Promise<void>;
}
