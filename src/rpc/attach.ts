// Finds a target's daemon, starts it if need be, and greets it.
import type { Socket } from 'node:net';
import { BUILD, VERSION } from '../system/build.js';
import { connectToOwner } from '../system/instance-lock.js';
import { debug } from '../util/debug.js';
import { MesosError } from '../util/errors.js';
import { notReplaceable } from './foreground.js';
import type { Hello, Welcome } from './frames.js';
import { Link, LinkLost } from './link.js';
import { daemonFolder, type Target } from './target.js';

const MAX_ATTEMPTS = 8;

async function connect(target: Target, start: boolean, signal: AbortSignal | undefined): Promise<Socket | undefined> {
  const socket = target.ephemeral ? undefined : await connectToOwner(daemonFolder(target));
  if (socket || !start) return socket;
  // Loaded late, because most commands find their daemon running.
  const { launchDaemon } = await import('./launch.js');
  return launchDaemon(target, signal);
}

const isNewer = (a: string, b: string): boolean => a.localeCompare(b, 'en', { numeric: true }) > 0;

/** Returns whether the daemon is ours to talk to. If not, it is on its way out. */
async function greet(
  link: Link,
  target: Target,
  mayReplace: boolean,
  signal: AbortSignal | undefined,
): Promise<boolean> {
  const hello: Hello = { target, build: BUILD, version: VERSION, debug: debug !== undefined };
  const welcome = await link.request<Welcome>('hello', hello, { signal });
  if (welcome.moved) return false;
  if (welcome.build === BUILD) {
    debug?.(`the daemon, process ${welcome.pid}, traces to ${welcome.log}`);
    return true;
  }
  if (welcome.foreground) throw new MesosError('invalid', notReplaceable(welcome));
  if (!mayReplace || isNewer(welcome.version, VERSION)) {
    throw new MesosError(
      'invalid',
      `The daemon (process ${welcome.pid}) is from another build of mesos-ts (${welcome.version}; this is ${VERSION}). Use that one, or start this one again after its 'mesos-ts stop'.`,
    );
  }
  if (target.readOnly && welcome.subscribed) {
    throw new MesosError(
      'invalid',
      `The daemon (process ${welcome.pid}) is from another build of mesos-ts, and to replace it would end its subscription. Any command without --read-only replaces it safely.`,
    );
  }
  // Its journal has everything, so the tasks and the framework are untouched.
  await link.request('handOver', null, { signal });
  await link.closed;
  return false;
}

export interface AttachOptions {
  /** Whether to start a daemon where none runs. */
  start: boolean;
  /** Whether to replace a daemon of another build. Only a new client may, or two would replace each other for ever. */
  replace: boolean;
  signal?: AbortSignal;
}

export async function attach(target: Target, { start, replace, signal }: AttachOptions): Promise<Link | undefined> {
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const socket = await connect(target, start || attempt > 0, signal);
    if (!socket) return undefined;
    const link = new Link(socket);
    try {
      if (await greet(link, target, replace, signal)) return link;
    } catch (error) {
      if (!(error instanceof LinkLost)) {
        link.close();
        throw error;
      }
      if (!start) return undefined;
    }
    link.close();
  }
  throw new MesosError('failed', `The daemon keeps going away. Its log is daemon.log in ${daemonFolder(target)}.`);
}
