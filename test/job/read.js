// Job files for a test: those in fixtures/inputs, and those that it writes.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after } from 'node:test';
import { readJobFile } from '../../src/job/job-file.js';

export const folder = mkdtempSync(join(tmpdir(), 'job-file-'));
after(() => rmSync(folder, { recursive: true }));

export const input = (name) => join(import.meta.dirname, 'fixtures/inputs', name);

export const readInput = (name, options) => readJobFile(input(name), options);

export function read(content, name = 'job.json', options = {}) {
  const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
  writeFileSync(join(folder, name), isRaw ? content : JSON.stringify(content, undefined, 2));
  return readJobFile(join(folder, name), options);
}
