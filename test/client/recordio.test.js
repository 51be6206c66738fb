import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { frameRecord, RecordDecoder } from '../../src/client/recordio.js';
import { holds } from '../support/property.js';

function decodeInPieces(stream, size) {
  const decoder = new RecordDecoder();
  const records = [];
  for (let at = 0; at < stream.length; at += size) records.push(...decoder.push(stream.subarray(at, at + size)));
  assert.ok(decoder.atBoundary);
  return records;
}

test('lengths count bytes, however the stream is split', () => {
  const texts = ['é日本😀', '', 'two\nlines'];
  const stream = Buffer.concat(texts.map((text) => frameRecord(Buffer.from(text))));
  for (const size of [1, 2, 3, stream.length]) assert.deepEqual(decodeInPieces(stream, size).map(String), texts);
});

test('any records come back from any split', () => {
  holds(
    fc.property(fc.array(fc.uint8Array()), fc.integer({ min: 1, max: 40 }), (records, size) => {
      assert.deepEqual(
        decodeInPieces(Buffer.concat(records.map(frameRecord)), size),
        records.map((r) => Buffer.from(r)),
      );
    }),
  );
});

test('a 50 MiB record in 16 KiB pieces is copied once', (t) => {
  const record = Buffer.alloc(50 * 2 ** 20, 7);
  const stream = frameRecord(record);
  const concat = t.mock.method(Buffer, 'concat');
  assert.ok(decodeInPieces(stream, 16 * 1024)[0].equals(record));
  assert.equal(concat.mock.callCount(), 1);
});

test('a length that is endless, too large or no number is refused at once', () => {
  const push = (text) => () => new RecordDecoder().push(Buffer.from(text));
  assert.throws(push('9'.repeat(30)), /limit of 512 MiB/);
  assert.throws(push('0'.repeat(30)), /not RecordIO/);
  assert.throws(push(`${512 * 2 ** 20 + 1}\n`), /limit of 512 MiB/);
  assert.throws(push('<html>'), /not RecordIO/);
});

test('garbage gives records or a protocol error', () => {
  holds(
    fc.property(fc.string({ unit: fc.constantFrom('0', '1', '9', '\n', 'x') }), (text) => {
      try {
        assert.ok(Array.isArray(new RecordDecoder().push(Buffer.from(text))));
      } catch (error) {
        assert.equal(error.code, 'protocol');
      }
    }),
  );
});

test('the records before garbage are all kept, however the stream is split', () => {
  holds(
    fc.property(fc.array(fc.string()), fc.integer({ min: 1, max: 200 }), (texts, size) => {
      const stream = Buffer.concat([...texts.map((text) => frameRecord(Buffer.from(text))), Buffer.from('<html>')]);
      const decoder = new RecordDecoder();
      const records = [];
      assert.throws(() => {
        for (let at = 0; at < stream.length; at += size) decoder.push(stream.subarray(at, at + size), records);
      }, /not RecordIO/);
      assert.deepEqual(records.map(String), texts);
    }),
  );
});
