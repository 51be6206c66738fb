// The connection settings that a framework keeps, and how they meet those of a later command.
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { ConnectionOptions } from '../mesos/connection.js';
import { CONNECTION_FILE, CONNECTION_VERSION, readStoredTarget, type StoredTarget } from '../rpc/daemons.js';
import { allDaemonFolders } from '../rpc/target.js';
import { writeVersionedJson } from '../system/private-files.js';

const FLAGS: Record<Exclude<keyof ConnectionOptions, 'master'>, string> = {
  credential: 'credential',
  agentCredential: 'agent credential',
  headers: '--header',
  headerFile: 'header file',
  tls: 'TLS settings',
  agentTls: 'TLS settings for agents',
  contentType: '--content-type',
};

/** The names of the settings that `given` would change. Their values may be secrets. */
export function conflictsWith(kept: ConnectionOptions, given: ConnectionOptions): string[] {
  const effective: ConnectionOptions = { contentType: 'protobuf', ...kept };
  const keys = Object.keys(FLAGS) as (keyof typeof FLAGS)[];
  return keys
    .filter((key) => given[key] !== undefined && !isDeepStrictEqual(given[key], effective[key]))
    .map((key) => FLAGS[key]);
}

export function storeTarget(folder: string, target: StoredTarget): void {
  if (!isDeepStrictEqual(readStoredTarget(folder), JSON.parse(JSON.stringify(target)))) {
    writeVersionedJson(join(folder, CONNECTION_FILE), CONNECTION_VERSION, target);
  }
}

/** The daemons that have a framework of this name under other addresses, any of which may spell the same cluster. */
export function namesakes(ownFolder: string, framework: string): (StoredTarget & { folder: string })[] {
  return allDaemonFolders().flatMap((folder) => {
    try {
      const stored = folder === ownFolder ? undefined : readStoredTarget(folder);
      return stored?.framework === framework && stored.frameworkId !== undefined ? { ...stored, folder } : [];
    } catch {
      // Another framework's damaged file is not our trouble.
      return [];
    }
  });
}
