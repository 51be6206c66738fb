// Makes this process the daemon of a folder, in the background or the foreground.
import { createServer, type Socket } from 'node:net';
import { listenAsOwner } from '../system/instance-lock.js';
import { Daemon, type DaemonOptions } from './daemon.js';
import { keepMemorySmall } from './memory.js';

export function prepareProcess(): void {
  process.umask(0o077);
  keepMemorySmall();
  // Past a limit on file size, the write should fail rather than the process.
  process.on('SIGXFSZ', () => {});
}

/** Undefined if another process has the folder. The folder stays ours until this process ends. */
export async function serve(folder: string, options: DaemonOptions): Promise<Daemon | undefined> {
  // Clients can connect from the moment that the lock is ours, before the journal is read.
  const early: Socket[] = [];
  let accept = (socket: Socket): void => void early.push(socket.on('error', () => {}));
  const server = createServer((socket) => accept(socket));
  if (!(await listenAsOwner(server, folder))) return undefined;

  const daemon = new Daemon(folder, options);
  accept = (socket) => daemon.accept(socket);
  for (const socket of early) if (!socket.destroyed) accept(socket);
  return daemon;
}
