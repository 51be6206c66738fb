// The journal on disk: a line that names its version, then one JSON entry a line.
import {
  closeSync,
  fdatasyncSync,
  fstatSync,
  ftruncateSync,
  openSync,
  readSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import type { Entry } from '../framework/state/entries.js';
import { isRecord } from '../mesos/json.js';
import { quietly } from '../system/private-files.js';
import { codeOf, invalid, messageOf } from '../util/errors.js';

/** Version 2 has services, retries and dependencies. Every entry of version 1 means in it what it always did. */
export const JOURNAL_VERSION = 2;

const FORMAT = 'mesos-ts journal';
const PIECE_BYTES = 2 ** 16;
const WRITTEN_CHARACTERS = 2 ** 15;

/** A piece at a time, so that their text is never in memory whole. Returns the number of bytes. */
export function writeEntries(descriptor: number, entries: Iterable<Entry>): number {
  let bytes = 0;
  let text = '';
  function writeText(): void {
    writeFileSync(descriptor, text);
    bytes += Buffer.byteLength(text);
    text = '';
  }
  for (const entry of entries) {
    text += `${JSON.stringify(entry)}\n`;
    if (text.length >= WRITTEN_CHARACTERS) writeText();
  }
  if (text) writeText();
  return bytes;
}

/** Whole lines only. What follows the last newline was cut off as it was written. */
function* linesOf(descriptor: number): Generator<string> {
  const piece = Buffer.allocUnsafe(PIECE_BYTES);
  const decoder = new StringDecoder();
  let unfinished = '';
  for (let read; (read = readSync(descriptor, piece)) > 0;) {
    const lines = decoder.write(piece.subarray(0, read)).split('\n');
    lines[0] = unfinished + (lines[0] ?? '');
    unfinished = lines.pop() ?? '';
    yield* lines;
  }
}

function parseLine(line: string): Record<string, unknown> | undefined {
  try {
    const parsed: unknown = JSON.parse(line);
    return isRecord(parsed) ? parsed : undefined;
  } catch {
    return undefined;
  }
}

function versionIn(path: string, header: Record<string, unknown>): number {
  const { format, version } = header;
  if (format !== FORMAT || typeof version !== 'number')
    throw invalid(`${path} is not a journal. Restore it or move it away.`);
  if (version > JOURNAL_VERSION) throw invalid(`${path} was written by a newer mesos-ts. Upgrade to open it.`);
  return version;
}

/**
 * Gives each entry to `apply`, and returns the version and how many bytes are sound. A damaged end was never confirmed
 * to anyone, and is cut away. Damage with sound entries after it is refused, because to skip it could run a task twice.
 */
export function replayJournal(path: string, apply: (entry: Entry) => void): { size: number; version: number } {
  let descriptor: number;
  try {
    descriptor = openSync(path, 'r+');
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return { size: 0, version: JOURNAL_VERSION };
    throw error;
  }
  try {
    let [soundBytes, number, damaged, version] = [0, 0, 0, JOURNAL_VERSION];
    const refuse = (line: number, why: string): Error =>
      invalid(
        `Line ${line} of ${path} is damaged: ${why}. Repair the line, or move the file away and take the framework over with 'start --framework-id'.`,
      );
    for (const line of linesOf(descriptor)) {
      number++;
      const parsed = parseLine(line);
      if (!parsed) damaged ||= number;
      if (!parsed) continue;
      if (damaged) throw refuse(damaged, 'it is not a JSON object');
      if (number === 1) version = versionIn(path, parsed);
      try {
        if (number > 1) apply(parsed as unknown as Entry);
      } catch (error) {
        throw refuse(number, messageOf(error));
      }
      soundBytes += Buffer.byteLength(line) + 1;
    }
    if (damaged === 1) throw refuse(1, 'it does not name a version');
    if (fstatSync(descriptor).size > soundBytes) ftruncateSync(descriptor, soundBytes);
    return { size: soundBytes, version };
  } finally {
    closeSync(descriptor);
  }
}

/**
 * Replaces the file whole, or throws and leaves it as it was. Returns it open for appending, with its size.
 * The new file outlasts a power cut only once its folder has been synced.
 */
export function rewriteJournal(path: string, entries: Iterable<Entry>): { descriptor: number; size: number } {
  const draft = `${path}.new`;
  rmSync(draft, { force: true });
  const descriptor = openSync(draft, 'a', 0o600);
  try {
    writeFileSync(descriptor, `${JSON.stringify({ format: FORMAT, version: JOURNAL_VERSION })}\n`);
    writeEntries(descriptor, entries);
    fdatasyncSync(descriptor);
    const { size } = fstatSync(descriptor);
    renameSync(draft, path);
    return { descriptor, size };
  } catch (error) {
    quietly(() => closeSync(descriptor));
    quietly(() => rmSync(draft, { force: true }));
    throw error;
  }
}
