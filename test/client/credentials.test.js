import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readCredential } from '../../src/client/credentials.js';
import { parseHeaderLines } from '../../src/mesos/headers.js';
import { scratchFiles } from '../support/fake-master.js';

const OPS = { principal: 'ops', secret: 'hunter2é' };

const SAVED_AS = {
  'UTF-8': (text) => text,
  'a byte-order mark and CRLF': (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
  'UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'no last newline': (text) => text.trimEnd(),
};

for (const [how, save] of Object.entries(SAVED_AS)) {
  test(`every form of credential reads the same, saved with ${how}`, (t) => {
    const write = scratchFiles(t);
    const read = (text, source) => readCredential(source(write('file', save(text))));
    const plain = (file) => ({ file });
    assert.deepEqual(read(`${JSON.stringify(OPS, null, 2)}\n`, plain), OPS);
    assert.deepEqual(read(`${JSON.stringify({ credentials: [OPS] })}\n`, plain), OPS);
    assert.deepEqual(read('// Ours.\n{\n  "principal": "ops",\n  "secret": "hunter2é",\n}\n', plain), OPS);
    assert.deepEqual(read(`{"credentials": [${JSON.stringify(OPS)},],}`, plain), OPS);
    assert.deepEqual(read('\nops \t hunter2é\n\n', plain), OPS);
    assert.deepEqual(
      read('dev other\nops hunter2é\n', (file) => ({ file, principal: 'ops' })),
      OPS,
    );
    assert.deepEqual(
      read('hunter2é\n', (secretFile) => ({ principal: 'ops', secretFile })),
      OPS,
    );
    assert.deepEqual(
      read('[agent]\nprincipal = "ops"\nsecret = "hunter2é"\n', (file) => ({ file, table: 'agent' })),
      OPS,
    );
  });
}

test('a bad credential file gets one line that says why, and never shows the secret', (t) => {
  const write = scratchFiles(t);
  for (const [text, pattern, table] of [
    ['', /holds no credential/],
    ['hunter2', /Line 1 .* not two words/],
    ['ops hunter2 x', /not two words/],
    ['{"principal": "ops", "secret": hunter2}', /not valid JSON/],
    ['principal: ops\nsecret: hunter2', /is YAML/],
    ['['.repeat(1e6), /nested too deeply/],
    ['{"user": "ops", "secret": "hunter2"}', /needs a principal/],
    ['a hunter2\nb hunter2', /'a', 'b'.*--principal/],
    ['[master]\nsecret = hunter2', /line 2.* not valid TOML/, 'master'],
    ['x'.repeat(5 * 2 ** 20), /limit of 4 MiB/],
  ]) {
    const source = { file: write('file', text), ...(table && { table }) };
    assert.throws(
      () => readCredential(source),
      ({ code, message }) => code === 'invalid' && pattern.test(message) && !/hunter2|\n/.test(message),
      text.slice(0, 50),
    );
  }
});

test('a header cannot carry a second one, or replace those of the protocol', () => {
  assert.deepEqual(parseHeaderLines(['Authorization:  token=a:b ']), { authorization: 'token=a:b' });
  for (const line of ['A: hunter2\r\nB: c', 'hunter2', 'a hunter2: c', 'Content-Length: 0']) {
    assert.throws(
      () => parseHeaderLines([line]),
      ({ code, message }) => code === 'invalid' && !message.includes('hunter2'),
    );
  }
});
