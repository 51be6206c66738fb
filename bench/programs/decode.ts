// Reads a scheduler's stream from a file as the daemon reads it from a master, and prints the time and a checksum.
import { openSync, readSync } from 'node:fs';
import { RecordDecoder } from '../../src/client/recordio.js';
import { scheduler_Event } from '../../src/generated/codecs.js';
import type { scheduler } from '../../src/generated/types.js';

const CHUNK_BYTES = 2 ** 16;

/** It reads the same fields as bench/peer/main.go. */
function checksum({ offers, update }: scheduler.Event): number {
  let sum = 0;
  for (const offer of offers?.offers ?? []) {
    sum += offer.id.value.length + offer.agent_id.value.length + offer.hostname.length;
    for (const { name, scalar } of offer.resources ?? []) sum += name.length + Math.trunc(scalar?.value ?? 0);
    for (const { name, text } of offer.attributes ?? []) sum += name.length + (text?.value.length ?? 0);
  }
  if (update) {
    const { status } = update;
    sum += status.task_id.value.length + (status.agent_id?.value.length ?? 0) + (status.uuid?.length ?? 0);
    sum += (status.message?.length ?? 0) + (status.container_status?.container_id?.value.length ?? 0);
    if (status.state === 'TASK_RUNNING' && status.source === 'SOURCE_EXECUTOR' && (status.timestamp ?? 0) > 0) sum++;
  }
  return sum;
}

const [way, path = ''] = process.argv.slice(2);
const decode = (record: Buffer): scheduler.Event =>
  way === 'lean' ? scheduler_Event.decodeLean(record) : scheduler_Event.decode(record);
const file = openSync(path, 'r');
const records = new RecordDecoder();
const startedAt = performance.now();
let sum = 0;
for (;;) {
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  const length = readSync(file, chunk);
  if (length === 0) break;
  for (const record of records.push(chunk.subarray(0, length))) sum += checksum(decode(record));
}
console.log(JSON.stringify({ ms: performance.now() - startedAt, checksum: sum }));
