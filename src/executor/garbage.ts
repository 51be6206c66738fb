// V8 lets some 70 MB of dead buffers pile up before it collects them, and an agent kills an executor that outgrows its share.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const COLLECT_AFTER_BYTES = 4 * 2 ** 20;

let collect: (() => void) | undefined;
let passedBytes = 0;

/** Counts bytes that came or went, and collects now and then. The heap is small, so that takes a few milliseconds. */
export function notePassing(bytes: number): void {
  if ((passedBytes += bytes) < COLLECT_AFTER_BYTES) return;
  passedBytes = 0;
  if (!collect) {
    setFlagsFromString('--expose-gc');
    collect = runInNewContext('globalThis.gc') as (() => void) | undefined;
  }
  collect?.();
}
