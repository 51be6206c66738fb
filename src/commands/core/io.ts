import type { Readable, Writable } from 'node:stream';
import type { Plan } from '../../rpc/actions.js';
import type { DaemonClient } from '../../rpc/daemon-client.js';

export type Output = Writable & { isTTY?: boolean; columns?: number };

/** All that a command knows of the world around it, so that the UI can run one as the shell does. */
export interface Io {
  readonly stdout: Output;
  readonly stderr: Output;
  /** Absent on the UI's `:` line. */
  readonly stdin?: Readable & { isTTY?: boolean };
  /** Fires on Ctrl-C, on SIGTERM, and when nobody reads the output any more. */
  readonly signal: AbortSignal;
  /** Leaves the process's signals to the command. */
  readonly releaseSignals?: () => void;
  /** Present on the UI's `:` line. */
  readonly ui?: { daemon: DaemonClient; confirm: (plan: Plan) => Promise<boolean | string> };
}
