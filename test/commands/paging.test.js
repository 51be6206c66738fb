// A long list comes from the daemon in pages, and may change between them.
import assert from 'node:assert/strict';
import { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { test } from 'node:test';
import { runCommandLine } from '../../src/commands/core/program.js';
import { COMMANDS } from '../../src/commands/registry.js';

/** Runs `tasks -q` against a list of ids, which `change` alters after each page. */
async function listed(ids, change, ...options) {
  const list = async ({ offset = 0, anchor, anchorAt, limit }) => {
    if (ids.includes(anchor)) offset = ids.indexOf(anchor) - anchorAt;
    const keys = ids.slice(offset, offset + limit);
    const page = { rows: keys.map((id) => ({ id })), keys, offset, total: ids.length, warning: null };
    change(ids);
    return page;
  };
  let text = '';
  // The buffer is smaller than a page, so that the command has to wait for its reader.
  const output = new Writable({
    highWaterMark: 1024,
    write: (chunk, _, done) => ((text += chunk), setImmediate(done)),
  });
  const io = {
    stdout: output,
    stderr: output,
    signal: new AbortController().signal,
    ui: { daemon: { list, target: {} } },
  };
  const code = await runCommandLine(['tasks', '-q', ...options], io, COMMANDS);
  await finished(output.end());
  assert.equal(code, 0, text);
  return text.split('\n').slice(0, -1);
}

const many = () => Array.from({ length: 12_345 }, (_, at) => `t${at}`);

test('no row is skipped or repeated while rows come and go above the page', async () => {
  assert.deepEqual(await listed(many(), () => {}), many());
  assert.deepEqual(await listed(many(), (ids) => ids.splice(0, 70)), many());
  assert.deepEqual(await listed(many(), (ids) => ids.unshift(`new${ids.length}`)), many());
});

test('--limit holds across pages', async () => {
  for (const limit of [0, 1, 5000, 5001]) {
    assert.deepEqual(await listed(many(), () => {}, '--limit', String(limit)), many().slice(0, limit));
  }
});
