import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import fc from 'fast-check';
import { formatDuration, fromNanoseconds, parseDuration, toNanoseconds } from '../../src/mesos/durations.js';
import { describeWaitStatus, exitCodeInMessage, exitCodeOfWaitStatus } from '../../src/mesos/exit-codes.js';
import { formatMegabytes, parseMegabytes } from '../../src/mesos/sizes.js';
import { printable, shellQuote } from '../../src/util/text.js';
import { holds } from '../support/property.js';

test('durations read as we and Mesos write them', () => {
  const cases = {
    '30s': 30e3,
    '5m': 300e3,
    '1h30m': 5400e3,
    '30secs': 30e3,
    '1.5mins': 90e3,
    '1weeks': 604_800e3,
    '250ms': 250,
    0: 0,
  };
  for (const [text, ms] of Object.entries(cases)) assert.equal(parseDuration(text), ms);
  for (const text of ['', '30', '-1s', 's', '1s x', '1fortnight', '99999999w'])
    assert.throws(() => parseDuration(text), { code: 'invalid' });
});

test('a formatted duration reads back, and survives nanoseconds', () => {
  holds(
    fc.property(fc.nat(3599), fc.nat(), (seconds, ms) => {
      assert.equal(parseDuration(formatDuration(seconds * 1000)), seconds * 1000);
      assert.equal(fromNanoseconds(toNanoseconds(ms * 1000 + 1)), ms * 1000 + 1);
    }),
  );
});

test('any text gives a duration or a size that is sound, or a usage error', () => {
  const text = fc.string({ unit: fc.constantFrom('1', '9', '.', '-', 'e', 's', 'm', 'G', 'i', 'b', ' ', 'ins') });
  holds(
    fc.property(text, fc.constantFrom(parseDuration, parseMegabytes), (given, parse) => {
      let value;
      try {
        value = parse(given);
      } catch (error) {
        return assert.equal(error.code, 'invalid');
      }
      assert.ok(Number.isFinite(value) && value >= 0);
    }),
    3000,
  );
});

test('sizes are megabytes, or have a unit', () => {
  assert.deepEqual(
    ['512', '512M', '2GB', '2Gi', '1.5g', '512KiB'].map(parseMegabytes),
    [512, 512, 2048, 2048, 1536, 0.5],
  );
  assert.deepEqual([64, 4096, 3500, 2 ** 20].map(formatMegabytes), ['64 MB', '4 GB', '3.42 GB', '1 TB']);
});

test('exit codes come from messages and from wait statuses', () => {
  const cases = {
    'Command exited with status 3': 3,
    'Container exited with status 137': 137,
    'Command terminated with signal Terminated': 143,
    'Command terminated with signal Killed': 137,
    'Command terminated with signal Segmentation fault (core dumped)': 139,
    'Executor terminated': undefined,
  };
  for (const [message, code] of Object.entries(cases)) assert.equal(exitCodeInMessage(message), code);
  assert.equal(exitCodeOfWaitStatus(1792), 7);
  for (const status of [0, 1792, 9, 15, 34])
    assert.equal(exitCodeInMessage(`Command ${describeWaitStatus(status)}`), exitCodeOfWaitStatus(status));
});

test('printable text holds nothing that steers a terminal', () => {
  assert.equal(printable('a\x1b[2J\n\té\u202e'), 'a\\x1b[2J\\n\\té\\u202e');
  holds(fc.property(fc.string({ unit: 'binary-ascii' }), (text) => assert.doesNotMatch(printable(text), /\p{Cc}/u)));
});

test('a quoted word reaches a shell unchanged', () => {
  const words = fc.sample(
    fc.string({ unit: fc.constantFrom("'", '"', '$', '`', '\\', ' ', '\n', '*', '~', ';', 'a', '=') }),
    { seed: 1, numRuns: 200 },
  );
  const printed = execFileSync('/bin/sh', ['-c', `printf '%s\\0' ${words.map(shellQuote).join(' ')}`], {
    encoding: 'utf8',
  });
  assert.deepEqual(printed.split('\0').slice(0, -1), words);
});
