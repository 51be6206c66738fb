// The daemon's socket carries one JSON object a line, in both directions.
import type { Socket } from 'node:net';
import type { ErrorCode } from '../util/errors.js';
import type { ActionName } from './actions.js';
import type { Target } from './target.js';

/** `hello` and `handOver` keep their shape in every release, so that any client can replace an older daemon. */
export interface Hello {
  target: Target;
  build: string;
  version: string;
  /** Asks the daemon to trace to its log. */
  debug?: boolean;
}

export interface Welcome {
  pid: number;
  build: string;
  version: string;
  /** This daemon is leaving, because its cluster has one under another spelling. */
  moved?: boolean;
  /** It holds a subscription, or is trying to. */
  subscribed?: boolean;
  /** It runs under a supervisor, and refuses `handOver`. */
  foreground?: boolean;
  /** The path of its log. */
  log?: string;
}

export interface ActParams {
  name: ActionName;
  input: unknown;
  /** True for a confirmation, or the word that the operator typed. */
  confirmed?: boolean | string;
}

export type ClientFrame = { id: number; method: string; params: unknown } | { id: number; cancel: true };

export type DaemonFrame =
  | { id: number; item: unknown }
  | { id: number; output: unknown }
  | { id: number; error: { code: ErrorCode; message: string } }
  /** Sent to every client when someone stops the daemon, so that they wait instead of starting it again. */
  | { stopped: true };

export const requestName = (method: string, params: unknown): string =>
  method === 'act' || method === 'plan' ? `${method} ${(params as ActParams | undefined)?.name}` : method;

const MAX_FRAME_CHARACTERS = 400 * 2 ** 20;

export const writeFrame = (socket: Socket, frame: ClientFrame | DaemonFrame): boolean =>
  socket.write(`${JSON.stringify(frame)}\n`);

/** Calls `onFrame` for each line. One that is too long or not JSON, or that makes `onFrame` throw, ends the connection. */
export function readFrames(
  socket: Socket,
  onFrame: (frame: unknown) => void,
  maxCharacters = MAX_FRAME_CHARACTERS,
): void {
  let unfinished = '';
  socket.setEncoding('utf8').on('data', (chunk: string) => {
    const lines = chunk.split('\n');
    lines[0] = unfinished + (lines[0] ?? '');
    unfinished = lines.pop() ?? '';
    try {
      for (const line of lines) onFrame(JSON.parse(line));
      if (unfinished.length > maxCharacters) socket.destroy();
    } catch {
      socket.destroy();
    }
  });
}
