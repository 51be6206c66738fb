// Starts, asks and stops the background process that is `--master local`.
import { existsSync, readdirSync } from 'node:fs';
import { programPath } from '../system/build.js';
import { connectToOwner } from '../system/instance-lock.js';
import { localFolder, treesFolder } from '../system/local-control.js';
import type { LocalFault, LocalOptions, LocalReply, LocalRequest, LocalStatus } from '../system/local-control.js';
import { sleep } from '../util/async.js';
import { invalid, MesosError } from '../util/errors.js';

export type { LocalAgent, LocalFault, LocalOptions, LocalStatus } from '../system/local-control.js';

const PATIENCE_MS = 60_000;
const POLL_MS = 10;

/** Undefined if no process is there, or if it ends before it answers. */
async function ask(request: LocalRequest): Promise<LocalReply | undefined> {
  const socket = await connectToOwner(localFolder());
  if (!socket) return undefined;
  let text = '';
  socket.setEncoding('utf8').on('data', (part: string) => (text += part));
  await new Promise((resolve, reject) => {
    socket.on('error', () => {}).on('close', resolve);
    socket.setTimeout(PATIENCE_MS, () => {
      reject(
        new MesosError('unreachable', `The local cluster does not answer. Its log is local.log in ${localFolder()}.`),
      );
      socket.destroy();
    });
    socket.write(`${JSON.stringify(request)}\n`);
  });
  const reply = text.endsWith('\n') ? (JSON.parse(text) as LocalReply) : undefined;
  if (reply?.error) throw new MesosError(reply.error.code, reply.error.message);
  return reply;
}

/** Several clients may start a process at once: all but one of those find the folder taken, and leave. */
async function askNewProcess(request: LocalRequest): Promise<LocalReply> {
  const { spawn } = await import('node:child_process');
  let exitCode: number | undefined = 0;
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    const reply = await ask(request);
    if (reply) return reply;
    if (exitCode) break;
    if (exitCode === undefined) continue;
    exitCode = undefined;
    // With our environment it would keep secrets, and count as part of whatever process tree we are in.
    spawn(process.execPath, [programPath('local'), localFolder()], {
      cwd: '/',
      env: {},
      detached: true,
      stdio: 'ignore',
    })
      .on('error', () => (exitCode = 1))
      .on('exit', (code) => (exitCode = code ?? 0))
      .unref();
  }
  throw new MesosError('failed', `The local cluster did not start. Its log is local.log in ${localFolder()}.`);
}

export async function findLocalCluster(): Promise<LocalStatus | undefined> {
  return (await ask({ method: 'status' }))?.status;
}

/** Returns the running cluster, starting it if need be. Options that a running one does not meet are an error. */
export async function ensureLocalCluster(options: LocalOptions = {}): Promise<LocalStatus> {
  const { status } = await askNewProcess({ method: 'start', options });
  if (!status)
    throw new MesosError(
      'protocol',
      "The local cluster did not report its address. Run 'mesos-ts local down', and try again.",
    );
  // A cluster of an earlier version passes over an option that it does not know.
  if (options.bare && !status.bare)
    throw invalid("The local cluster is already running, with node on its agents. Run 'mesos-ts local down' first.");
  return status;
}

/** Says whether a cluster was running. Ends, too, what a cluster that was killed has left behind. */
export async function stopLocalCluster(): Promise<boolean> {
  const trees = treesFolder(localFolder());
  const reply = await ask({ method: 'stop' });
  if (!reply && existsSync(trees) && readdirSync(trees).length > 0) await askNewProcess({ method: 'stop' });
  return reply?.status !== undefined;
}

/** Resolves when the fault is over, or for `lose`, when it is in force. Returns what happened, in words. */
export async function localFault(fault: LocalFault, agent?: string): Promise<string> {
  if (fault !== 'failover' && agent === undefined) throw invalid(`Name the agent to ${fault}, such as a1.`);
  const words = (await ask({ method: fault, agent }))?.words;
  if (words === undefined)
    throw new MesosError('unreachable', "The local cluster is not running. Start it with 'mesos-ts local up'.");
  return words;
}
