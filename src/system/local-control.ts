// What the background cluster and those who control it agree on: one JSON line each way, over the owner's socket.
import { join } from 'node:path';
import type { ConnectionOptions } from '../mesos/connection.js';
import type { ErrorCode } from '../util/errors.js';
import { stateFolder } from './folders.js';

export const localFolder = (): string => join(stateFolder(), 'local');

/** Holds a file for each process tree that a cluster has started and not yet seen end. */
export const treesFolder = (clusterFolder: string): string => join(clusterFolder, 'trees');

export interface LocalOptions {
  agents?: number;
  port?: number;
  auth?: boolean;
  bare?: boolean;
}

export interface LocalAgent {
  id: string;
  hostname: string;
  /** `down` is shut down for good, by maintenance or by being marked gone. */
  state: 'active' | 'deactivated' | 'disconnected' | 'unreachable' | 'down';
}

export interface LocalStatus {
  url: string;
  pid: number;
  auth: boolean;
  /** Absent if the cluster was started by a version that has no such option. */
  bare?: boolean;
  agents: LocalAgent[];
  /** Names the credential by its file, and stays valid across a failover. */
  connection: ConnectionOptions;
}

export type LocalFault = 'lose' | 'restore' | 'restart' | 'failover';

/** `status` and `stop` keep their shape in every release, so that any client can end an older cluster. */
export type LocalRequest =
  { method: 'start'; options: LocalOptions } | { method: 'status' | 'stop' } | { method: LocalFault; agent?: string };

export interface LocalReply {
  /** Absent if the process has no cluster, or no longer. */
  status?: LocalStatus;
  words?: string;
  error?: { code: ErrorCode; message: string };
}
