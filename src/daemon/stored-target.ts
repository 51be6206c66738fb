// The connection settings that a framework keeps, and how they meet those of a later command.
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { ConnectionOptions } from '../mesos/connection.js';
import { CONNECTION_FILE, CONNECTION_VERSION, readStoredTarget, type StoredTarget } from '../rpc/daemons.js';
import { allDaemonFolders, type Target } from '../rpc/target.js';
import { writeVersionedJson } from '../system/private-files.js';
import { invalid } from '../util/errors.js';

const FLAGS: Record<Exclude<keyof ConnectionOptions, 'master'>, string> = {
  credential: 'credential',
  agentCredential: 'agent credential',
  headers: '--header',
  headerFile: 'header file',
  tls: 'TLS settings',
  agentTls: 'TLS settings for agents',
  agentScheme: 'scheme for agents',
  agentUrl: '--agent-url',
  contentType: '--content-type',
};

/** The names of the settings that `given` would change. Their values may be secrets. */
function conflictsWith(kept: ConnectionOptions, given: ConnectionOptions): string[] {
  const effective: ConnectionOptions = { contentType: 'protobuf', ...kept };
  const keys = Object.keys(FLAGS) as (keyof typeof FLAGS)[];
  return keys
    .filter((key) => given[key] !== undefined && !isDeepStrictEqual(given[key], effective[key]))
    .map((key) => FLAGS[key]);
}

interface Usage {
  hasFramework: boolean;
  hasClients: boolean;
  /** Whether the kept settings have reached the cluster. */
  hasWorked: boolean;
}

/** The settings to go on with: `kept` itself if it stands. Throws if the command may not change them. */
export function settleTarget(kept: StoredTarget | undefined, given: Target, usage: Usage): StoredTarget {
  const { cluster, framework, connection, update = false, readOnly } = given;
  if (!kept) return { cluster, framework, connection };
  const ownSpelling = cluster === kept.cluster;
  const otherAddress = ownSpelling && connection.master !== kept.connection.master;
  if (ownSpelling && cluster === 'local') {
    // The local cluster may have come back with another port or credential.
    const otherCredential =
      connection.credential && !isDeepStrictEqual(connection.credential, kept.connection.credential);
    if (otherAddress || otherCredential) return { ...kept, connection };
  }

  // It comes unasked from config.toml, so a framework that was stored without it must not refuse every command.
  const settled = !update && (usage.hasFramework || usage.hasClients);
  const conflicts = conflictsWith(kept.connection, settled ? { ...connection, agentScheme: undefined } : connection);
  // A secret inside an address may have been mistyped.
  const moves = otherAddress && (update || (!usage.hasFramework && !usage.hasWorked));
  if (conflicts.length === 0 && !moves) return kept;
  if (conflicts.length > 0 && (usage.hasFramework || usage.hasClients) && (!update || readOnly)) {
    throw invalid(
      `The daemon for ${framework} was started with another ${conflicts.join(' and ')}. Leave that out, change it with 'mesos-ts start --update', or use another name with -F.`,
    );
  }
  const master = ownSpelling ? connection.master : kept.connection.master;
  return { ...kept, connection: { ...kept.connection, ...connection, master } };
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
