// Lets exactly one process own a folder, and be reached there by a socket.
//
// Node has no flock, and removing a dead owner's socket races with whoever else found it dead. So nothing is
// removed to make room: each owner links its socket under the next number, which only one process can do,
// and a socket that refuses connections proves its owner dead.
import { chmodSync, linkSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { connect, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { codeOf } from '../util/errors.js';
import { makePrivateFolder, socketFolder } from './folders.js';

const NOBODY_THERE = new Set(['ENOENT', 'ECONNREFUSED', 'ECONNRESET', 'ENOTDIR']);
const OWNER_SOCKET = 'socket';

function tryConnect(path: string): Promise<Socket | undefined> {
  return new Promise((resolve, reject) => {
    const socket = connect(path, () => resolve(socket));
    socket.once('error', (error) => (NOBODY_THERE.has(codeOf(error) ?? '') ? resolve(undefined) : reject(error)));
  });
}

/** A connection to the folder's owner, or undefined if it has none. */
export const connectToOwner = (folder: string): Promise<Socket | undefined> =>
  tryConnect(join(socketFolder(folder), OWNER_SOCKET));

const lockNumbers = (sockets: string): number[] =>
  readdirSync(sockets)
    .flatMap((name) => /^lock\.(\d+)$/.exec(name)?.[1] ?? [])
    .map(Number);

async function takeNextNumber(sockets: string, ours: string): Promise<boolean> {
  const lock = (number: number): string => join(sockets, `lock.${number}`);
  for (;;) {
    const latest = Math.max(0, ...lockNumbers(sockets));
    const owner = await tryConnect(lock(latest));
    if (owner) {
      owner.destroy();
      return false;
    }
    try {
      linkSync(ours, lock(latest + 1));
    } catch (error) {
      if (codeOf(error) === 'EEXIST') continue;
      throw error;
    }
    // A slow process may have taken a number that a later owner has already cleared away.
    const numbers = lockNumbers(sockets);
    if (Math.max(...numbers) > latest + 1) continue;
    for (const number of numbers) if (number <= latest) rmSync(lock(number), { force: true });
    return true;
  }
}

/** Makes `server` listen as the owner of `folder` until it closes. Returns false, with it closed, if another process owns it. */
export async function listenAsOwner(server: Server, folder: string): Promise<boolean> {
  makePrivateFolder(folder);
  const sockets = makePrivateFolder(socketFolder(folder));
  const ours = join(sockets, `new.${process.pid}`);
  rmSync(ours, { force: true });
  await new Promise<void>((resolve, reject) => server.once('error', reject).listen(ours, resolve));
  chmodSync(ours, 0o600);

  const owns = await takeNextNumber(sockets, ours);
  if (owns) renameSync(ours, join(sockets, OWNER_SOCKET));
  else server.close();
  return owns;
}
