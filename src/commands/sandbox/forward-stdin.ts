// Our standard input as a task's, for `run --stdin`.
import { addAbortSignal, PassThrough, type Readable } from 'node:stream';
import type { DaemonClient } from '../../rpc/daemon-client.js';
import { messageOf } from '../../util/errors.js';
import { TaskLost } from '../core/exit.js';

/** The most that the executor keeps in memory of one message. */
const PIECE_BYTES = 2 ** 20;

/**
 * Resolves when the input has ended, the task reads no more, or `signal` fires. After a failure the task's stdin stays
 * open, so that it cannot take a part for the whole.
 */
export async function forwardStdin(
  daemon: DaemonClient,
  task: string,
  stdin: Readable,
  signal: AbortSignal,
): Promise<void> {
  const send = async (piece: Buffer): Promise<boolean> =>
    (await daemon.act('stdin', { task, base64: piece.toString('base64') }, { signal })).open;
  // What arrives during one round trip goes together in the next.
  const gathered = addAbortSignal(signal, new PassThrough({ highWaterMark: PIECE_BYTES }));
  stdin.on('error', (error) => gathered.destroy(error)).pipe(gathered);
  try {
    for await (const bytes of gathered as AsyncIterable<Buffer>) {
      for (let at = 0; at < bytes.length; at += PIECE_BYTES)
        if (!(await send(bytes.subarray(at, at + PIECE_BYTES)))) return;
    }
    await send(Buffer.alloc(0));
  } catch (error) {
    if (!signal.aborted) throw new TaskLost(`The task did not get all of its input. ${messageOf(error)}`);
  } finally {
    stdin.destroy();
  }
}
