// The daemon's process. Its one argument is its folder; everything else comes over the socket.
import { createServer, type Socket } from 'node:net';
import { listenAsOwner } from '../system/instance-lock.js';
import { MesosError, messageOf } from '../util/errors.js';
import { Daemon } from './daemon.js';
import { logFault } from './log.js';
import { keepMemorySmall } from './memory.js';

async function main(folder: string): Promise<void> {
  process.umask(0o077);
  keepMemorySmall();
  // Whoever started us stops listening once we answer.
  process.stderr.on('error', () => {});
  // Past a limit on file size, the write should fail rather than the process.
  process.on('SIGXFSZ', () => {}).on('SIGHUP', () => {});

  // Clients can connect from the moment that the lock is ours, before the journal is read.
  const early: Socket[] = [];
  let accept = (socket: Socket): void => void early.push(socket.on('error', () => {}));
  if (
    !(await listenAsOwner(
      createServer((socket) => accept(socket)),
      folder,
    ))
  )
    process.exit(0);

  const daemon = new Daemon(folder, () => process.exit(0));
  accept = (socket) => daemon.accept(socket);
  for (const socket of early) if (!socket.destroyed) accept(socket);
  for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => void daemon.leave('stopped'));
}

const [folder = '.'] = process.argv.slice(2);

function die(error: unknown): never {
  if (!(error instanceof MesosError)) logFault(folder, error);
  process.stderr.write(`${messageOf(error)}\n`);
  process.exit(1);
}

// After a fault of our own the state in memory cannot be trusted. The journal can, and clients start a new daemon.
process.on('uncaughtException', die);
main(folder).catch(die);
