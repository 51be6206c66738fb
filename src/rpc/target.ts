// Which daemon a client means, and where that daemon keeps its state.
import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { ConnectionOptions } from '../mesos/connection.js';
import { shortHash, stateFolder } from '../system/folders.js';
import { readVersionedJson, writeVersionedJson } from '../system/private-files.js';

export interface Target {
  /** `local`, or the master's address in its one canonical spelling, free of secrets. */
  cluster: string;
  /** Only what this command was given: the daemon fills in the rest from what it has stored. */
  connection: ConnectionOptions;
  framework: string;
  readOnly: boolean;
  /** As `--principal` names it. */
  principal?: string;
  /** Asks before any action whose plan kills: in the UI, and in a context made with `--ask`. */
  ask?: boolean;
  /** Lets `connection` replace the stored settings, for `start --update`. */
  update?: boolean;
  /** A daemon of this client's own, which removes its framework and its state when the client leaves. */
  ephemeral?: boolean;
}

const ALIAS_VERSION = 1;
const aliasFile = (folder: string): string => `${folder}.alias`;

export const frameworksFolder = (): string => join(stateFolder(), 'frameworks');

/** The name leads so that people can find it; the hash keeps it unique. */
function ownFolder({ cluster, framework }: Pick<Target, 'cluster' | 'framework'>): string {
  return join(
    frameworksFolder(),
    `${framework.replaceAll(/[^\w-]/g, '_').slice(0, 12)}-${shortHash(`${cluster}\n${framework}`)}`,
  );
}

/** The daemon's folder, which is another spelling's if that one was found to name the same cluster. */
export function daemonFolder(target: Pick<Target, 'cluster' | 'framework'>): string {
  const folder = ownFolder(target);
  if (!existsSync(aliasFile(folder))) return folder;
  const alias = readVersionedJson<{ folder: string }>(aliasFile(folder), ALIAS_VERSION);
  const shared = alias && join(frameworksFolder(), alias.folder);
  return shared && existsSync(shared) ? shared : folder;
}

export function writeAlias(from: string, to: string): void {
  writeVersionedJson(aliasFile(from), ALIAS_VERSION, { folder: basename(to) });
}

export function allDaemonFolders(): string[] {
  if (!existsSync(frameworksFolder())) return [];
  const entries = readdirSync(frameworksFolder(), { withFileTypes: true });
  return entries.filter((entry) => entry.isDirectory()).map((entry) => join(frameworksFolder(), entry.name));
}
