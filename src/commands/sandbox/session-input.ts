// What a session sends to its container: keys or piped bytes, the window's size, and heartbeats.
import { PassThrough, type Readable } from 'node:stream';
import type { agent, ContainerID, TTYInfo } from '../../generated/types.js';
import { toNanoseconds } from '../../mesos/durations.js';
import { deferred } from '../../util/async.js';
import { DetachKeys } from './detach-keys.js';

/** Proxies close a connection that is idle for long. */
const HEARTBEAT_MS = 30_000;
const END_OF_TRANSMISSION = Buffer.from([4]);

type Window = NodeJS.EventEmitter & { rows?: number; columns?: number };

export const ttyInfo = ({ rows, columns }: Window): TTYInfo => ({
  window_size: { rows: rows || 24, columns: columns || 80 },
});

const processIo = (process_io: agent.ProcessIO): agent.Call => ({
  type: 'ATTACH_CONTAINER_INPUT',
  attach_container_input: { type: 'PROCESS_IO', process_io },
});

const typed = (data: Uint8Array): agent.Call => processIo({ type: 'DATA', data: { type: 'STDIN', data } });

const control = (control: agent.ProcessIO.Control): agent.Call => processIo({ type: 'CONTROL', control });

export interface SessionInput {
  calls: AsyncIterable<agent.Call>;
  /** Resolves if the user types the detach keys. */
  detached: Promise<void>;
  stop(): void;
}

interface Source {
  /** Without it, the container reads an end of file at once. */
  stdin: (Readable & { isTTY?: boolean }) | undefined;
  /** Given if the container has a terminal. */
  window: Window | undefined;
  detachable: boolean;
}

export function sessionInput(container_id: ContainerID, { stdin, window, detachable }: Source): SessionInput {
  const calls = new PassThrough({ objectMode: true });
  const send = (call: agent.Call): boolean => calls.writableEnded || calls.destroyed || calls.write(call);
  const [detachKeys, detached] = [detachable ? new DetachKeys() : undefined, deferred()];
  const onData = (data: Buffer): void => {
    const { keys, detach } = detachKeys?.push(data) ?? { keys: data, detach: false };
    if (keys.length > 0 && !send(typed(keys))) stdin?.pause();
    if (detach) detached.resolve();
  };
  const onResize = (): unknown => window && send(control({ type: 'TTY_INFO', tty_info: ttyInfo(window) }));
  const heartbeat = control({ type: 'HEARTBEAT', heartbeat: { interval: toNanoseconds(HEARTBEAT_MS) } });
  const timer = setInterval(send, HEARTBEAT_MS, heartbeat);
  const stop = (): void => {
    clearInterval(timer);
    window?.off('resize', onResize);
    stdin?.off('data', onData).off('end', onEnd).pause();
    calls.end();
  };
  const onEnd = (): void => {
    // A keyboard ends only when its window is closed, which must not log a shell out.
    if (window && stdin?.isTTY) return;
    // Mesos takes an empty write for the end of a pipe. A terminal has no end, but its driver knows Ctrl-D.
    send(typed(window ? END_OF_TRANSMISSION : new Uint8Array()));
    if (!window) stop();
  };

  send({ type: 'ATTACH_CONTAINER_INPUT', attach_container_input: { type: 'CONTAINER_ID', container_id } });
  // Mesos ignores the size that a launch names.
  onResize();
  window?.on('resize', onResize);
  calls.on('drain', () => stdin?.resume());
  if (stdin) stdin.on('data', onData).on('end', onEnd).resume();
  else if (!window) onEnd();
  return { calls, detached: detached.promise, stop };
}
