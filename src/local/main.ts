// The background process of `--master local`. Its one argument is its folder; all else comes over its socket.
import { appendFileSync, existsSync, watch } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { listenAsOwner } from '../system/instance-lock.js';
import { treesFolder, type LocalReply, type LocalRequest } from '../system/local-control.js';
import { invalid, MesosError, messageOf } from '../util/errors.js';
import { Processes } from './agent/processes.js';
import { BackgroundCluster } from './background.js';

const MAX_REQUEST_LENGTH = 65_536;
/** Whoever started us should ask for a cluster long before this. */
const UNWANTED_MS = 60_000;

const folder = process.argv[2] ?? '';
let swept: Promise<void> | undefined;
let starting: Promise<BackgroundCluster> | undefined;
let stopping: Promise<void> | undefined;

/** Ends what a cluster that was killed has left. Only the folder's owner may. */
const sweep = (): Promise<void> => (swept ??= new Processes(treesFolder(folder)).sweep());

const running = async (): Promise<BackgroundCluster | undefined> => starting?.catch(() => undefined);

const stop = (): Promise<void> => (stopping ??= sweep().then(async () => (await running())?.close()));

function leave(exitCode: number): void {
  const exit = (): never => process.exit(exitCode);
  stop().then(exit, exit);
}

function crash(error: unknown): void {
  try {
    appendFileSync(
      join(folder, 'local.log'),
      `${new Date().toISOString()} ${error instanceof Error ? error.stack : String(error)}\n`,
      { mode: 0o600 },
    );
  } catch {
    // There is nowhere else to say it.
  }
  if (swept) leave(1);
  else process.exit(1);
}

async function answer(request: LocalRequest): Promise<LocalReply> {
  switch (request.method) {
    case 'start': {
      const cluster = await (starting ??= sweep().then(() => BackgroundCluster.start(folder, request.options)));
      cluster.requireOptions(request.options);
      return { status: cluster.status };
    }
    case 'status':
      return { status: (await running())?.status };
    case 'stop': {
      const status = (await running())?.status;
      await stop();
      return { status };
    }
    case 'lose':
    case 'restore':
    case 'restart':
    case 'failover':
      return { words: await (await running())?.cause(request.method, request.agent) };
    default:
      throw invalid(
        "The local cluster was started by another version of mesos-ts. Run 'mesos-ts local down', and try again.",
      );
  }
}

async function respond(socket: Socket, line: string): Promise<void> {
  // Those who come too late get no answer, and start another process once we are gone.
  if (stopping) return;
  let reply: LocalReply;
  try {
    reply = await answer(JSON.parse(line) as LocalRequest);
  } catch (error) {
    reply = { error: { code: error instanceof MesosError ? error.code : 'failed', message: messageOf(error) } };
  }
  const text = `${JSON.stringify(reply)}\n`;
  // The caller takes the socket's closing for our end.
  if (stopping || (starting && !(await running()))) socket.write(text, () => leave(0));
  else socket.end(text);
}

function serve(socket: Socket): void {
  let text = '';
  socket.on('error', () => {});
  socket.setEncoding('utf8').on('data', (part: string) => {
    const wasWhole = text.includes('\n');
    text += part;
    if (text.length > MAX_REQUEST_LENGTH) socket.destroy();
    else if (!wasWhole && text.includes('\n')) void respond(socket, text);
  });
}

async function main(): Promise<void> {
  if (!(await listenAsOwner(createServer(serve), folder))) return;
  await sweep();
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => leave(0));
  setTimeout(() => starting === undefined && leave(0), UNWANTED_MS);
  // With its folder gone, nobody could stop this process.
  try {
    watch(folder, () => existsSync(treesFolder(folder)) || leave(0)).on('error', () => {});
  } catch {
    // The system has no watch to spare.
  }
}

process.on('uncaughtException', crash);
main().catch(crash);
