// Remote files in memory.
import { gzipSync } from 'node:zlib';
import { linesIn } from '../../src/client/files/log-lines.js';
import { executorLinesIn } from '../../src/mesos/executor-lines.js';
import { MesosError } from '../../src/util/errors.js';

const READ_LIMIT = 1500;

/** A sandbox as an agent shows it, in which anything may happen between two requests. */
export class Folder {
  files = new Map([['stdout', Buffer.alloc(0)]]);
  written = '';
  listings = 0;
  meanwhile = () => {};
  #lines = 0;

  async read(name, offset, length = Infinity) {
    this.meanwhile();
    const file = this.files.get(name);
    if (!file) throw new MesosError('not_found', name);
    return { size: file.length, data: file.subarray(offset, offset + Math.min(length, READ_LIMIT)) };
  }

  async list() {
    this.meanwhile();
    this.listings++;
    return [...this.files].map(([path, { length }]) => ({ path, size: length, mtime: { nanoseconds: 0n } }));
  }

  write(text, name = 'stdout') {
    this.written += text;
    this.files.set(name, Buffer.concat([this.files.get(name) ?? Buffer.alloc(0), Buffer.from(text)]));
  }

  count(lines) {
    this.write(Array.from({ length: lines }, () => `${String(++this.#lines).padStart(7)}\n`).join(''));
  }

  move(from, to) {
    if (this.files.has(from)) this.files.set(to, this.files.get(from));
    this.files.delete(from);
  }

  /** logrotate's steps, one at a time. */
  *rotation(how, keep = 99) {
    const log = this.files.get('stdout');
    if (!log?.length) return;
    for (let number = keep; number > 0; number--) {
      for (const name of [`stdout.${number}`, `stdout.${number}.gz`].filter((name) => this.files.has(name))) {
        if (number === keep) this.files.delete(name);
        else this.move(name, name.replace(/\d+/, number + 1));
        yield;
      }
    }
    if (how === 'copytruncate') {
      for (const part of keep > 0 ? [log.subarray(0, log.length / 2), log] : []) yield this.files.set('stdout.1', part);
      return this.files.set('stdout', Buffer.alloc(0));
    }
    yield keep > 0 ? this.move('stdout', 'stdout.1') : this.files.delete('stdout');
    if (how === 'create') this.files.set('stdout', Buffer.alloc(0));
    if (how === 'compress' && keep > 0) {
      yield this.files.set('stdout.1.gz', gzipSync(log));
      this.files.delete('stdout.1');
    }
  }

  rotate(...options) {
    Array.from(this.rotation(...options));
  }
}

/** A log as the UI is given one. It counts the bytes that are read, and `before` can hold a read up, or fail it. */
export class MemoryLog {
  start = 0;
  state = 'following';
  bytesRead = 0;
  before = async () => {};
  #bytes;

  constructor(text, more) {
    this.#bytes = Buffer.from(text);
    this.end = this.#bytes.length;
    Object.assign(this, { file: 'stdout', ...more });
  }

  /** A log of any length that takes no memory. Line n is `line n`, filled up to 64 bytes. */
  static counting(lines) {
    const bytes = (from, to) => {
      const first = Math.floor(from / 64);
      const text = Array.from(
        { length: Math.ceil(to / 64) - first },
        (_, n) => `${`line ${first + n} `.padEnd(63, '.')}\n`,
      );
      return Buffer.from(text.join('')).subarray(from - first * 64, to - first * 64);
    };
    return new MemoryLog('', { end: lines * 64, bytes });
  }

  write(text) {
    this.#bytes = Buffer.concat([this.#bytes, Buffer.from(text)]);
    this.end = this.#bytes.length;
  }

  bytes(from, to) {
    return this.#bytes.subarray(from, to);
  }

  async read(wantedFrom, to) {
    await this.before();
    const from = Math.max(this.start, wantedFrom);
    const data = this.bytes(from, Math.max(from, Math.min(to, this.end)));
    this.bytesRead += data.length;
    return { from, data };
  }

  lines(from, to) {
    return linesIn(this, from, to, executorLinesIn);
  }
}
