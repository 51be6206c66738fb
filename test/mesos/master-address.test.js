import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { canonicalMaster, parseMaster } from '../../src/mesos/master-address.js';
import { holds } from '../support/property.js';

test('the spellings of one address become one', () => {
  for (const [canonical, ...spellings] of [
    [
      '127.0.0.1:5050',
      'localhost',
      ' http://LOCALHOST:5050/ ',
      'master@127.0.0.1:5050',
      'http://localhost:5050/#/agents',
    ],
    ['m1:5050,m2:5050', 'm2, m1:5050', 'm1,m2,m1', 'http://ops:pw@m1:5050/api/v1/scheduler,m2'],
    ['https://m1:443/mesos', 'https://M1/mesos/', 'https://m1//mesos/api/v1'],
    ['https://m1:5050,https://m2:5050', 'https://m2:5050,m1:5050'],
    ['[::1]:5050', '[0:0:0:0:0:0:0:1]', 'master@[::1]:5050'],
    ['zk://z1:2181,z2:2181/mesos', 'zk://z2,z1/mesos/', 'zk://user:p@ss/word@z1:2181,z2/mesos'],
  ]) {
    for (const spelling of [canonical, ...spellings]) assert.equal(canonicalMaster(spelling), canonical);
  }
});

test('what is not an address gets its reason', () => {
  for (const [text, reason] of [
    ['', /host is missing/],
    ['5050', /host is missing/],
    ['m1,,m2', /host is missing/],
    ['m1:99999', /1 to 65535/],
    ['m1:port', /malformed/],
    ['::1', /brackets/],
    ['ftp://m1', /scheme/],
    ['zk://z1:2181', /no path/],
    ['slave(1)@m1:5051', /only master@/],
    ['file://', /no file/],
  ]) {
    assert.throws(() => canonicalMaster(text), { code: 'invalid', message: reason }, text);
  }
});

const PIECES =
  'http:// https:// zk:// file:// master@ m1 localhost 10.0.0.1 [::1] :5050 :0 /mesos /api/v1 / , @ : # ? % %2e .. [ é \n'.split(
    ' ',
  );
const anything = fc
  .array(fc.oneof({ arbitrary: fc.constantFrom(...PIECES), weight: 8 }, fc.string({ maxLength: 3 })), { maxLength: 7 })
  .map((pieces) => pieces.join(''));

function outcome(text) {
  try {
    return { shown: canonicalMaster(text) };
  } catch (error) {
    assert.equal(error.code, 'invalid', error.stack);
    assert.doesNotMatch(error.message, /\p{Cc}/u);
    return { refusal: error.message };
  }
}

test('any text is refused in one line, or has a spelling that stays as it is', () =>
  holds(
    fc.property(anything, (text) => {
      const { shown } = outcome(text);
      if (shown === undefined) return;
      assert.equal(canonicalMaster(shown), shown);
      for (const { host, port, prefix } of parseMaster(text).endpoints ?? []) {
        assert.equal(new URL(`http://${host}:${port}${prefix}/api/v1`).hostname, host);
      }
    }),
    5000,
  ));

test('a password shows nowhere, whatever it holds', () =>
  holds(
    fc.property(fc.constantFrom('zk://', 'https://', ''), anything, anything, (scheme, before, after) => {
      const { shown, refusal } = outcome(`${scheme}ops:${before}hunter2${after}@m1:2181/mesos`);
      assert.doesNotMatch(shown ?? refusal, /hunter2/);
    }),
    5000,
  ));
