// The daemon's process. Its one argument is its folder; everything else comes over the socket.
import { MesosError, messageOf } from '../util/errors.js';
import { logFault } from './log.js';
import { prepareProcess, serve } from './serve.js';

async function main(folder: string): Promise<void> {
  prepareProcess();
  // Whoever started us stops listening once we answer.
  process.stderr.on('error', () => {});
  process.on('SIGHUP', () => {});
  const daemon = await serve(folder, { onLeft: () => process.exit(0) });
  if (!daemon) process.exit(0);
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
