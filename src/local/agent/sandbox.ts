// Makes sandboxes, laid out as on a real agent, and links volumes into them.
import { execFile } from 'node:child_process';
import { chown, mkdir, rm, symlink, writeFile } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, normalize } from 'node:path';
import { promisify } from 'node:util';
import type { Resource } from '../../generated/types.js';
import { reservedRole } from '../../mesos/resources.js';
import { isVolume } from '../resource-forms.js';
import { TASK_PATH } from './task-path.js';

export interface Account {
  uid: number;
  gid: number;
}

export const run = promisify(execFile);

const accounts = new Map<string, Promise<Account | undefined>>();

async function lookUp(user: string): Promise<Account | undefined> {
  const { stdout } = await run('id', ['--', user], { env: { PATH: TASK_PATH } }).catch(() => ({ stdout: '' }));
  const [, uid, gid] = /uid=(\d+).*? gid=(\d+)/.exec(stdout) ?? [];
  if (uid !== undefined) return { uid: Number(uid), gid: Number(gid) };
  accounts.delete(user);
  return undefined;
}

/** Throws if there is no such user. Only root can become another, so anyone else's tasks run as themselves. */
export async function accountFor(user: string): Promise<Account | undefined> {
  if (!accounts.has(user)) accounts.set(user, lookUp(user));
  const account = await accounts.get(user);
  if (!account && user !== String(process.getuid?.())) throw new Error(`No such user '${user}'`);
  return process.getuid?.() === 0 && account?.uid !== 0 ? account : undefined;
}

export async function giveTo(account: Account | undefined, ...paths: string[]): Promise<void> {
  if (account) await Promise.all(paths.map((path) => chown(path, account.uid, account.gid)));
}

export async function relink(target: string, path: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await rm(path, { force: true });
  await symlink(target, path);
}

export async function makeSandbox(sandbox: string, account: Account | undefined): Promise<void> {
  const logs = ['stdout', 'stderr'].map((name) => join(sandbox, name));
  await mkdir(sandbox, { recursive: true });
  await Promise.all(logs.map((log) => writeFile(log, '')));
  await giveTo(account, sandbox, ...logs);
}

export const markLatest = (sandbox: string): Promise<void> =>
  relink(basename(sandbox), join(dirname(sandbox), 'latest'));

export function pathInside(sandbox: string, relative: string): string {
  if (isAbsolute(relative) || /^\.\.(\/|$)|^\.\/?$/.test(normalize(relative)))
    throw new Error(`'${relative}' is not a path inside the sandbox`);
  return join(sandbox, relative);
}

export const volumesFolder = (agentFolder: string): string => join(agentFolder, 'volumes');

/** A role may hold slashes, but no spaces. */
export const volumePath = (agentFolder: string, volume: Resource): string =>
  join(
    volumesFolder(agentFolder),
    'roles',
    reservedRole(volume).replaceAll('/', ' '),
    volume.disk?.persistence?.id ?? '',
  );

export async function linkVolumes(
  agentFolder: string,
  resources: Resource[],
  sandbox: string,
  account: Account | undefined,
): Promise<void> {
  for (const volume of resources.filter(isVolume)) {
    const containerPath = volume.disk?.volume?.container_path ?? '';
    // Mesos skips a nested or absolute path with only a line in the agent's log, and runs the task without the volume.
    if (containerPath.includes('/')) continue;
    const path = volumePath(agentFolder, volume);
    await mkdir(path, { recursive: true });
    await giveTo(account, path);
    await relink(path, pathInside(sandbox, containerPath));
  }
}
