// Acts on the daemons of a cluster from outside, whatever their frameworks.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { connectToOwner } from '../system/instance-lock.js';
import { readVersionedJson } from '../system/private-files.js';
import { Link } from './link.js';
import { allDaemonFolders, type Target } from './target.js';

export const CONNECTION_FILE = 'connection.json';
export const CONNECTION_VERSION = 1;

/** What a daemon stores beside its journal, so that no secret need be in the journal. */
export interface StoredTarget extends Pick<Target, 'cluster' | 'connection' | 'framework'> {
  /** By this, another spelling of the cluster's address is recognised. */
  frameworkId?: string;
}

export const readStoredTarget = (folder: string): StoredTarget | undefined =>
  readVersionedJson<StoredTarget>(join(folder, CONNECTION_FILE), CONNECTION_VERSION);

/** For a cluster that no longer exists: ends its daemons and removes their state. Returns how many ran. */
export async function forgetCluster(cluster: string): Promise<number> {
  let ended = 0;
  for (const folder of allDaemonFolders()) {
    if (readStoredTarget(folder)?.cluster !== cluster) continue;
    const socket = await connectToOwner(folder);
    if (socket) {
      const link = new Link(socket);
      // It may close the connection before it answers.
      await link.request('halt', null).catch(() => {});
      await link.closed;
      ended++;
    }
    rmSync(folder, { recursive: true, force: true });
  }
  return ended;
}
