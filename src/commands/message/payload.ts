// What `message` and `broadcast` send: text, or a file for the daemon to stream.
import {
  accessSync,
  constants,
  createReadStream,
  createWriteStream,
  mkdtempSync,
  realpathSync,
  rmSync,
  statSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Payload } from '../../rpc/messages.js';
import { fileProblem } from '../../system/user-files.js';
import { invalid } from '../../util/errors.js';
import type { Cli } from '../core/cli.js';

const MAX_BYTES = 256 * 2 ** 20;

const tooLarge = (): Error => invalid('The message is larger than the limit of 256 MiB.');

async function* bounded(source: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let size = 0;
  for await (const chunk of source) {
    if ((size += chunk.length) > MAX_BYTES) throw tooLarge();
    yield chunk;
  }
}

/** A plain file by its whole path, or a stream of what only this process can read, such as a pipe. */
function open(path: string, cli: Cli): string | Readable {
  if (path === '-') {
    if (!cli.io.stdin) throw invalid('There is no standard input here. Name a file.');
    return cli.io.stdin;
  }
  let stats;
  try {
    accessSync(path, constants.R_OK);
    stats = statSync(path);
  } catch (error) {
    throw invalid(`Cannot read ${path}: ${fileProblem(error)}.`);
  }
  if (stats.isDirectory()) throw invalid(`Cannot read ${path}: it is a folder.`);
  if (stats.size > MAX_BYTES) throw tooLarge();
  return stats.isFile() && !path.startsWith('/dev/') ? realpathSync(path) : createReadStream(path);
}

export async function withPayload<T>(
  cli: Cli,
  { text, file }: { text?: string; file?: string },
  send: (payload: Payload) => Promise<T>,
): Promise<T> {
  if ((text === undefined) === (file === undefined)) throw invalid('Give the text to send, or --file, but not both.');
  if (file === undefined) return send({ text: text ?? '' });
  const source = open(file, cli);
  if (typeof source === 'string') return send({ file: source });

  const folder = mkdtempSync(join(tmpdir(), 'mesos-ts-'));
  try {
    const spool = join(folder, 'message');
    await pipeline(source, bounded, createWriteStream(spool), { signal: cli.signal });
    return await send({ file: spool });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
