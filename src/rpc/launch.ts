// Starts a daemon. Several clients may do so at once: all but one of those daemons find the folder taken, and leave.
import { spawn } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { programPath } from '../system/build.js';
import { stateFolder } from '../system/folders.js';
import { connectToOwner } from '../system/instance-lock.js';
import { sleep } from '../util/async.js';
import { MesosError } from '../util/errors.js';
import { daemonFolder, type Target } from './target.js';

const PATIENCE_MS = 60_000;
const RELAUNCH_MS = 500;
/** glibc then gives the buffers of a burst back to the system. */
const MALLOC_SETTINGS = { MALLOC_MMAP_THRESHOLD_: '65536' };

interface Launched {
  endedAt?: number;
  failed: boolean;
  complaint: string;
  release: () => void;
}

function spawnDaemon(folder: string): Launched {
  // Settings travel over the socket, because a command line is public.
  const home = process.env['MESOS_TS_HOME'] ? { MESOS_TS_HOME: stateFolder() } : {};
  const child = spawn(process.execPath, [programPath('daemon'), folder], {
    cwd: '/',
    env: { ...MALLOC_SETTINGS, ...process.env, ...home },
    detached: true,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const release = (): void => {
    child.stderr.destroy();
    child.unref();
  };
  const launched: Launched = { failed: false, complaint: '', release };
  child.stderr.setEncoding('utf8').on('data', (text: string) => (launched.complaint += text));
  child.on('error', (error) => Object.assign(launched, { failed: true, complaint: error.message }));
  child.on('close', (code) => Object.assign(launched, { endedAt: Date.now(), failed: code !== 0 && code !== null }));
  return launched;
}

export async function launchDaemon(target: Target, signal: AbortSignal | undefined): Promise<Socket> {
  const ephemeral = target.ephemeral ? mkdtempSync(join(tmpdir(), 'mesos-ts-')) : undefined;
  const folder = (): string => ephemeral ?? daemonFolder(target);
  let launched = spawnDaemon(folder());
  try {
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(10, signal)) {
      const socket = await connectToOwner(folder());
      if (socket) return socket;
      if (launched.failed) throw new MesosError('failed', `The daemon could not start: ${launched.complaint.trim()}`);
      // The owner that it gave way to may have been stopping.
      if (launched.endedAt && Date.now() - launched.endedAt > RELAUNCH_MS) launched = spawnDaemon(folder());
    }
  } finally {
    launched.release();
  }
  throw new MesosError('failed', `The daemon did not start within a minute. Its log is daemon.log in ${folder()}.`);
}
