// What a real Mesos said: one JSON object a line, with `ms`, `who`, `kind` and `message`.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseJson } from '../../src/mesos/json.js';

const FOLDER = join(import.meta.dirname, '../recordings');

export const recordingNames = (group) =>
  readdirSync(join(FOLDER, group)).map((file) => `${group}/${file.replace('.jsonl', '')}`);

/** `name` is such as `faults/agent-partition`. */
export const readRecording = (name) =>
  readFileSync(join(FOLDER, `${name}.jsonl`), 'utf8')
    .trim()
    .split('\n')
    .map(parseJson);
