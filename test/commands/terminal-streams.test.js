// The bytes of a task's terminal: where its file meets its stream, and the keys that detach.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { DetachKeys } from '../../src/commands/sandbox/detach-keys.js';
import { spliced } from '../../src/commands/sandbox/task-terminal.js';

test('wherever the stream starts and however it is cut, each byte is shown once', async () => {
  const all = Buffer.from('abcdefghij');
  async function* stream(from, size) {
    for (let at = from; at < all.length; at += size) yield { data: { data: all.subarray(at, at + size) } };
  }
  for (let read = 2; read <= all.length; read++) {
    for (let attached = 2; attached <= read; attached++) {
      for (const size of [1, 3, 20]) {
        let shown = '';
        for await (const piece of spliced(all.subarray(0, read), read - 2, stream(attached, size))) shown += piece;
        assert.equal(shown, all.toString());
      }
    }
  }
});

test('only Ctrl-P and then Ctrl-Q detaches, and every other key gets through', () => {
  const typed = (...pieces) => {
    const keys = new DetachKeys();
    const results = pieces.map((piece) => keys.push(Buffer.from(piece)));
    return [results.map((result) => result.keys).join(''), results.at(-1).detach];
  };
  assert.deepEqual(typed('a\x10\x11b'), ['a', true]);
  assert.deepEqual(typed('\x10', '\x10', '\x11'), ['\x10', true]);
  assert.deepEqual(typed('\x10', 'a', '\x11'), ['\x10a\x11', false]);
});
