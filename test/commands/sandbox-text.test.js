import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { ExecutorLineFilter } from '../../src/mesos/executor-lines.js';
import { LineSplitter, TerminalText } from '../../src/commands/sandbox/output.js';
import { holds } from '../support/property.js';

const MESOS_LINES = [
  "[libprotobuf ERROR google/protobuf/wire_format_lite.cc:618] String field 'mesos.ExecutorInfo.name' contains invalid UTF-8 data \n",
  'I20261225 11:56:15.769083  7653 exec.cpp:164] Version: 1.12.0\n',
  'I20261226 10:30:01.100000  7653 openssl.cpp:645] Will not verify server certificates!\nNOTE: Set LIBPROCESS_SSL_VERIFY_SERVER_CERT=1 to enable peer certificate verification\n',
  'I20261226 10:30:01.100000  7653 openssl.cpp:636] LIBPROCESS_SSL_REQUIRE_CERT implies server certificate verification.\nLIBPROCESS_SSL_VERIFY_CERT set to true\n',
  'I1225 11:56:15.771000    12 executor.cpp:190] Received SUBSCRIBED event\n',
  "I1225 11:56:15.771000 12345 fetcher.cpp:618] Fetched 'http://h/é' to '/s/é'\n",
  'I1225 11:56:19.000001  7655 executor.cpp:935] Sent SIGTERM to the following process trees:\n[ \n-+- 1 sh -c x \n \\--- 2 sleep 9 \n]\n',
];

/** The bytes, cut at those places. */
function cutAt(bytes, cuts) {
  const ends = [...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  return ends.map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end));
}

function filtered(pieces) {
  const filter = new ExecutorLineFilter();
  return Buffer.concat([...pieces.map((piece) => filter.push(piece, false)), filter.end()]);
}

test("Mesos's lines are left out wherever they fall and however the file is cut, and every other byte stays", () =>
  holds(
    fc.property(
      fc.array(fc.oneof(fc.constantFrom(...MESOS_LINES), fc.uint8Array({ maxLength: 150 }))),
      fc.array(fc.nat()),
      (parts, cuts) => {
        const file = Buffer.concat(parts.map((part) => Buffer.from(part)));
        assert.deepEqual(filtered(cutAt(file, cuts)), Buffer.concat(parts.filter((part) => typeof part !== 'string')));
      },
    ),
    1000,
  ));

test("a task's own glog lines and the fetcher's errors stay, and the launcher's words go only before the task's", () => {
  const own =
    'I1225 11:56:15.771000    12 server.cpp:10] up\nE1225 11:56:15.771000    12 fetcher.cpp:9] Failed to fetch\n';
  const launcher = "Marked '/' as rslave\n";
  assert.equal(String(filtered([Buffer.from(launcher + MESOS_LINES[0] + launcher + own + launcher)])), own + launcher);
});

test('a prompt with no line end comes out at once', () => {
  assert.equal(String(new ExecutorLineFilter().push(Buffer.from(`${MESOS_LINES[0]}Name? `), true)), 'Name? ');
});

test('text for a terminal has whole characters and no escape sequence, however it is cut', () =>
  holds(
    fc.property(fc.array(fc.nat()), (cuts) => {
      const text = new TerminalText();
      const pieces = cutAt(Buffer.from('é日本😀\r\n\x1b[2J\ta\rb\u009b\r'), cuts);
      assert.equal(pieces.map((piece) => text.push(piece)).join('') + text.end(), 'é日本😀\n\\x1b[2J\ta\\rb\\x9b\\r');
    }),
  ));

test('lines are the same however they are cut, and an endless one is not kept whole', () => {
  holds(
    fc.property(fc.array(fc.nat()), (cuts) => {
      const splitter = new LineSplitter();
      const lines = cutAt(Buffer.from('é\n\n日本\nend'), cuts).flatMap((piece) => splitter.push(piece));
      assert.deepEqual([...lines, ...splitter.end()].map(String), ['é', '', '日本', 'end']);
    }),
  );
  assert.match(String(new LineSplitter().push(Buffer.from('日'.repeat(400_000)))), /^日+$/);
});
