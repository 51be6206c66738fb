// `start --foreground`: this process becomes the daemon, and subscribes through its own socket as any client would.
import { isFinalState } from '../mesos/task-states.js';
import type { ActionInput } from '../rpc/actions.js';
import type { ForegroundDaemon, ForegroundProgram } from '../rpc/foreground.js';
import type { Hello, Welcome } from '../rpc/frames.js';
import { Link, LinkLost } from '../rpc/link.js';
import { daemonFolder, type Target } from '../rpc/target.js';
import { BUILD, programPath, VERSION } from '../system/build.js';
import { connectToOwner } from '../system/instance-lock.js';
import { abortable } from '../util/async.js';
import { invalid, MesosError } from '../util/errors.js';
import { isoTime } from '../util/time.js';
import type { Cli } from './core/cli.js';
import { Interruption } from './core/exit.js';

const MAX_TAKEOVERS = 5;
/** With a shorter failover timeout, Mesos might kill the tasks between one daemon and the next. */
const TAKEOVER_SECONDS = 10;

type Input = ActionInput<'start'>;

const say = (cli: Cli, line: string): void => cli.note(`${isoTime(Date.now())} ${line}`);

async function subscribe(cli: Cli, target: Target, input: Input): Promise<{ pid: number; endangered: boolean }> {
  const client = await cli.attach(target);
  client.onLinkState = () => {};
  try {
    await cli.act('start', input);
    const { pid, failover_timeout_seconds, tasks } = await client.query('status', {}, { signal: cli.signal });
    const hasLive = Object.keys(tasks).some((state) => !isFinalState(state));
    return { pid, endangered: hasLive && failover_timeout_seconds < TAKEOVER_SECONDS };
  } finally {
    client.close();
  }
}

/** Gives undefined if no daemon runs, or if it goes away before it answers. */
async function withOwner<T>(target: Target, use: (link: Link) => Promise<T>): Promise<T | undefined> {
  const socket = await connectToOwner(daemonFolder(target));
  if (!socket) return undefined;
  const link = new Link(socket);
  try {
    return await use(link);
  } catch (error) {
    if (error instanceof LinkLost) return undefined;
    throw error;
  } finally {
    link.close();
  }
}

/**
 * Ends a daemon in the background, but only once that has taken the same `start`, so that a bad one leaves it running.
 * Returns whether there was one.
 */
async function takeOver(cli: Cli, target: Target, input: Input): Promise<boolean> {
  const { signal } = cli;
  const hello: Hello = { target, build: BUILD, version: VERSION };
  const welcome = await withOwner(target, (link) => link.request<Welcome>('hello', hello, { signal }));
  if (!welcome) return false;
  if (welcome.foreground) {
    throw new MesosError(
      'refused',
      `The daemon for ${target.framework} already runs in the foreground, as process ${welcome.pid}. Stop it first, or use another name with -F.`,
    );
  }
  const { pid, endangered } = await subscribe(cli, target, input);
  if (endangered) {
    throw new MesosError(
      'refused',
      `The failover timeout is so short that Mesos could kill the tasks while the daemon (process ${pid}) is taken over. Raise it with --update --failover-timeout 1h.`,
    );
  }
  say(cli, `taking over from the daemon in the background, process ${pid}`);
  // After `halt`, unlike `handOver`, its clients wait for the next daemon instead of starting one.
  await withOwner(target, (link) => link.request('halt', null, { signal }).then(() => abortable(link.closed, signal)));
  return true;
}

/** Also gives what is left to do of `input`, so that no question is asked twice. */
async function becomeDaemon(cli: Cli, target: Target, input: Input): Promise<[ForegroundDaemon, Input]> {
  const program = require(programPath('foreground')) as ForegroundProgram;
  for (let attempt = 0, left = input; attempt < MAX_TAKEOVERS; attempt++) {
    if (await takeOver(cli, target, left)) left = {};
    const daemon = await program.serveInForeground(daemonFolder(target), (line) => say(cli, line));
    if (daemon) return [daemon, left];
  }
  throw new MesosError('failed', 'Other commands keep starting a daemon in the background. Try again.');
}

async function serve(cli: Cli, target: Target, input: Input): Promise<void> {
  const [daemon, left] = await becomeDaemon(cli, target, input);
  say(cli, `mesos-ts ${VERSION} runs in the foreground, as process ${process.pid}`);
  // A signal may come twice, from a supervisor and from a wrapper such as npx. SIGHUP is a terminal that has closed.
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, daemon.stop);
  let failure: unknown;
  const stopWith = (error: unknown): void => {
    failure ??= error;
    daemon.stop();
  };
  abortable(daemon.ended, cli.signal).catch(stopWith);
  const subscribing = subscribe(cli, target, left).catch(stopWith);
  if ((await daemon.ended) === 'moved') return subscribing.then(() => serve(cli, target, left));
  if (failure) throw failure;
}

export async function runInForeground(cli: Cli, input: Input): Promise<void> {
  if (cli.io.ui) throw invalid('start --foreground takes over its process, so run it outside the UI.');
  const target = { ...(await cli.target()), update: input.update };
  if (target.readOnly)
    throw new MesosError('refused', 'start --foreground subscribes a framework, which a read-only client may not.');
  try {
    await serve(cli, target, input);
  } catch (error) {
    // Being told to stop is how a service ends well.
    if (!(cli.signal.reason instanceof Interruption)) throw error;
  }
}
