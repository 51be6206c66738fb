// Where config, state and sockets live.
import { lstatSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { MesosError } from '../util/errors.js';

/** macOS allows 104 bytes for a socket's path, and the names inside the folder take up to 24. */
const MAX_SOCKET_FOLDER_BYTES = 78;

function userFolder(xdgVariable: string, fallback: string): string {
  const home = process.env['MESOS_TS_HOME'];
  if (home) return resolve(home);
  const xdg = process.env[xdgVariable];
  return join(xdg && isAbsolute(xdg) ? xdg : join(homedir(), fallback), 'mesos-ts');
}

export const configFolder = (): string => userFolder('XDG_CONFIG_HOME', '.config');

export const stateFolder = (): string => userFolder('XDG_STATE_HOME', '.local/state');

export function makePrivateFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}

/** FNV-1a, in 16 hex digits. Loading node:crypto for a folder's name would slow every command. */
export function shortHash(text: string): string {
  let hash = 0xcbf29ce484222325n;
  for (const byte of Buffer.from(text)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return hash.toString(16).padStart(16, '0');
}

/** The folder for the sockets of the process that owns `folder`: that one, unless its path is too long. */
export function socketFolder(folder: string): string {
  if (Buffer.byteLength(folder) <= MAX_SOCKET_FOLDER_BYTES) return folder;
  const uid = process.getuid?.();
  const parent = makePrivateFolder(`/tmp/mesos-ts-${uid}`);
  const found = lstatSync(parent);
  if (!found.isDirectory() || found.uid !== uid || (found.mode & 0o077) !== 0) {
    throw new MesosError('failed', `${parent} is not yours alone. Remove it, or set MESOS_TS_HOME to a shorter path.`);
  }
  return join(parent, shortHash(folder));
}
