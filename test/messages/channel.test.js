import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { appendFileSync, mkdtempSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import fc from 'fast-check';
import { broadcast, toTypedArray } from '../../src/messages/broadcast.js';
import { isChannelFrame, MessageChannel } from '../../src/messages/channel.js';
import { holds } from '../support/property.js';
import { waitFor } from '../support/wait.js';

const scratch = mkdtempSync(join(tmpdir(), 'channel-'));
after(() => rmSync(scratch, { recursive: true }));

/** Two ends, `a` and `b`. `carry(frame, deliver, from)` decides what becomes of each frame. */
function pair({ carry = (frame, deliver) => setImmediate(() => deliver(frame)), ...options } = {}) {
  const link = { got: { a: [], b: [] }, frames: 0 };
  link.restart = (end) => {
    const other = end === 'a' ? 'b' : 'a';
    // A process that is killed sends nothing more.
    const old = link[end];
    const channel = new MessageChannel({
      resendMs: 2,
      onMessage: (message) => link.got[end].push(message),
      ...options,
      async transmit(frame) {
        if (link[end] !== channel) return;
        link.frames++;
        carry(frame, (arrived) => link[other].receive(arrived), end);
      },
    });
    link[end] = channel;
    old?.close();
  };
  link.close = () => [link.a, link.b].forEach((end) => end.close());
  link.restart('a');
  link.restart('b');
  return link;
}

const FATES = {
  pass: (frame, deliver) => setImmediate(() => deliver(frame)),
  drop: () => {},
  repeat: (frame, deliver) => [setImmediate(() => deliver(frame)), setTimeout(() => deliver(frame), 2)],
  delay: (frame, deliver) => setTimeout(() => deliver(frame), 5),
  damage: (frame, deliver) =>
    setImmediate(() => deliver(frame.map((byte, at) => (at === frame.length - 1 ? byte ^ 1 : byte)))),
};

const messages = fc.array(
  fc.record({
    from: fc.constantFrom('a', 'b'),
    data: fc.uint8Array({ maxLength: 200, size: 'max' }).map((bytes) => Buffer.from(bytes)),
    as: fc.constantFrom(undefined, undefined, 'x', 'y'),
    chunkBytes: fc.constantFrom(3, 16, 100, 4096),
  }),
  { minLength: 1, maxLength: 12 },
);

async function exchange(sent, fates) {
  const link = pair({
    carry(frame, deliver) {
      const fate = fates.shift() ?? 'pass';
      if (fate in FATES) return FATES[fate](frame, deliver);
      setImmediate(() => link.restart(fate));
      FATES.repeat(frame, deliver);
    },
  });
  const results = await Promise.allSettled(
    sent.map(({ from, data, ...options }, id) => link[from].send(data, { ...options, id: String(id) })),
  );
  link.close();
  return sent.map((message, id) => {
    const got = link.got[message.from === 'a' ? 'b' : 'a'];
    const copies = got.filter((arrived) => arrived.id === String(id));
    for (const copy of copies) assert.deepEqual([copy.data, copy.as], [message.data, message.as]);
    return { ...message, ...results[id], copies: copies.length, position: got.indexOf(copies[0]) };
  });
}

test('messages arrive exactly, once and in order, though frames are dropped, repeated, delayed and damaged', () =>
  holds(
    fc.asyncProperty(
      messages,
      fc.array(fc.constantFrom('pass', ...Object.keys(FATES)), { size: 'medium' }),
      async (sent, fates) => {
        const lanes = new Map();
        for (const { from, as, status, copies, position } of await exchange(sent, [...fates])) {
          assert.deepEqual([status, copies], ['fulfilled', 1]);
          assert.ok(position > (lanes.get(from + as) ?? -1));
          lanes.set(from + as, position);
        }
      },
    ),
    100,
  ));

test('when either end restarts, a message arrives once or its sender gets an error, and none arrives twice', () => {
  const fate = fc.oneof(
    { arbitrary: fc.constantFrom('pass', ...Object.keys(FATES)), weight: 15 },
    fc.constantFrom('a', 'b'),
  );
  return holds(
    fc.asyncProperty(messages, fc.array(fate, { size: 'medium' }), async (sent, fates) => {
      for (const { status, reason, copies } of await exchange(sent, [...fates])) {
        assert.ok(status === 'fulfilled' ? copies === 1 : copies <= 1);
        assert.notEqual(reason?.code, 'timeout');
      }
    }),
    100,
  );
});

test('empty messages and sizes around a multiple of the chunk size keep their bytes and labels', async () => {
  const link = pair({ chunkBytes: 8 });
  for (const size of [0, 1, 7, 8, 9, 16, 64]) {
    const data = randomBytes(size);
    const progress = [];
    await link.a.send(data, { id: 'q', inReplyTo: 'p', onProgress: (...counts) => progress.push(counts) });
    assert.deepEqual(link.got.b.pop(), { id: 'q', inReplyTo: 'p', data });
    assert.equal(progress.length, Math.max(1, Math.ceil(size / 8)));
    assert.deepEqual(progress.at(-1), [size, size]);
  }
});

test('a short message overtakes a long named transfer', async () => {
  const link = pair({ chunkBytes: 10 });
  await Promise.all([link.a.send(randomBytes(5000), { as: 'long' }), link.a.send('short')]);
  assert.deepEqual(
    link.got.b.map(({ as }) => as),
    [undefined, 'long'],
  );
});

test('ten thousand lines share a few frames', async () => {
  const link = pair({ resendMs: 60_000 });
  const lines = Array.from({ length: 10_000 }, (_, index) => `line ${index}`);
  await Promise.all(lines.map((line) => link.a.send(line)));
  assert.deepEqual(
    link.got.b.map(({ data }) => String(data)),
    lines,
  );
  assert.ok(link.frames < 20, `${link.frames} frames`);
});

test('with no receipts, no more than the window is sent, and then the sender gets an error', async () => {
  let receipts = 0;
  let bytes = 0;
  const link = pair({
    timeoutMs: 300,
    carry(frame, deliver, from) {
      if (from === 'a') bytes += frame.length;
      if (from === 'a' || receipts++ === 0) deliver(frame);
    },
  });
  await assert.rejects(link.a.send(Buffer.alloc(20e6)), { code: 'timeout', message: /confirmed nothing for 300ms/ });
  assert.ok(bytes > 1e5 && bytes < 3e6, `${bytes} bytes`);
  link.close();
});

test('a transfer starts again from its first chunk for a receiver that restarted', async () => {
  const link = pair({ chunkBytes: 10 });
  const data = randomBytes(5000);
  let restarts = 0;
  await link.a.send(data, { onProgress: (sent) => sent > 1000 && restarts++ === 0 && link.restart('b') });
  assert.deepEqual(link.got.b, [{ data }]);
});

test('the reply to an end that has just restarted is not lost to its earlier life', async () => {
  const link = pair({ onMessage: ({ id, data }) => link.b.send(data, { inReplyTo: id }) });
  for (const text of ['before', 'after']) {
    assert.equal(String(await link.a.request(text, { signal: AbortSignal.timeout(20_000) })), text);
    link.restart('a');
  }
  link.close();
});

test("a handler's error reaches the sender, and later messages pass", async () => {
  const link = pair({ onMessage: ({ data }) => assert.ok(String(data) !== 'bad', 'Not that one.') });
  const [bad, good] = await Promise.allSettled([link.a.send('bad'), link.a.send('good')]);
  assert.deepEqual([bad.reason.code, bad.reason.message, good.status], ['refused', 'Not that one.', 'fulfilled']);
});

test('files stream from disk to disk, and a cancelled or changed one leaves nothing behind', async () => {
  const folder = join(scratch, 'spool');
  const files = [];
  const link = pair({ spool: { folder, onFile: (message) => files.push(message) } });
  const file = join(scratch, 'source');
  const data = randomBytes(6e6);
  writeFileSync(file, data);
  await link.a.send({ file });
  assert.ok(readFileSync(files[0].file).equals(data));
  rmSync(files[0].file);

  const control = new AbortController();
  await assert.rejects(link.a.send({ file }, { signal: control.signal, onProgress: () => control.abort() }), {
    code: 'aborted',
  });
  await assert.rejects(
    link.a.send({ file }, { onProgress: () => appendFileSync(file, 'x') }),
    /changed while it was being sent/,
  );
  await waitFor('the parts to be removed', () => readdirSync(folder).length === 0);
  assert.equal(files.length, 1);
  link.close();
});

test('what cannot be sent is refused at once', async () => {
  const link = pair();
  const file = join(scratch, 'huge');
  writeFileSync(file, '');
  truncateSync(file, 256 * 2 ** 20 + 1);
  await assert.rejects(link.a.send({ file }), /limit of 256 MiB/);
  await assert.rejects(link.a.send({ file: scratch }), /not a regular file/);
  await assert.rejects(link.a.send({ file: join(scratch, 'none') }), /no such file/);
  await assert.rejects(link.a.send('x', { chunkBytes: 0 }), { code: 'invalid' });
  link.close();
  await assert.rejects(link.a.send('x'), { code: 'aborted' });
  assert.equal(link.frames, 0);
});

test('foreign bytes are not frames, and are ignored', () => {
  const link = pair();
  holds(
    fc.property(fc.uint8Array(), (bytes) => {
      assert.equal(isChannelFrame(bytes), false);
      link.a.receive(bytes);
      link.a.receive(Buffer.concat([Buffer.from('\0MTC\x01'), bytes]));
    }),
  );
  assert.deepEqual([link.frames, link.got.a], [0, []]);
});

test('a broadcast folds typed arrays in the order of its channels, and names those that did not answer', async () => {
  const worker = (factor) => {
    const link = pair({
      onMessage: ({ id, data }) =>
        factor &&
        link.b.send(
          toTypedArray(Int32Array, data).map((value) => value * factor),
          { inReplyTo: id },
        ),
    });
    return link.a;
  };
  const channels = new Map([
    ['ten', worker(10)],
    ['mute', worker(0)],
    ['two', worker(2)],
  ]);
  const { value, failures } = await broadcast(channels, Int32Array.of(9, 1, -2).subarray(1), {
    initial: [],
    reduce: (all, reply, name) => [...all, name, ...toTypedArray(Int32Array, reply)],
    timeoutMs: 2000,
  });
  assert.deepEqual(value, ['ten', 10, -20, 'two', 2, -4]);
  assert.deepEqual(
    [...failures].map(([name, { code }]) => [name, code]),
    [['mute', 'timeout']],
  );

  const cancelled = broadcast(channels, new Int32Array(), {
    initial: 0,
    reduce: () => 0,
    signal: AbortSignal.timeout(20),
  });
  await assert.rejects(cancelled, { code: 'timeout' });
  assert.throws(() => toTypedArray(Int32Array, Buffer.alloc(5)), /5 bytes/);
});
