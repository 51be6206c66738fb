import assert from 'node:assert/strict';
import { dirname } from 'node:path';
import { test } from 'node:test';
import { readCredential } from '../../src/client/credentials.js';
import { readJobFile } from '../../src/job/job-file.js';
import { readConfig } from '../../src/commands/settings/config-file.js';
import { readUserText } from '../../src/system/user-files.js';
import { scratchFiles } from '../support/fake-master.js';

function readConfigAt(path) {
  process.env.MESOS_TS_HOME = dirname(path);
  return readConfig();
}

/** The third line of each is indented. */
const FILES = [
  ['job.json', '{\n"id": "a",\n  "cmd": "hunter2"\n}\n', readJobFile],
  ['job.yaml', 'id: a\nenv:\n  A: hunter2\ncmd: "true"\n', readJobFile],
  ['config.yaml', 'version: 1\ncontexts:\n  dev:\n    master: local\n', readConfigAt],
  ['credential', '{\n"principal": "a",\n  "secret": "hunter2"\n}\n', (file) => readCredential({ file })],
  ['config.toml', '[a]\nprincipal = "a"\n  secret = "hunter2"\n', (file) => readCredential({ file, table: 'a' })],
];

for (const [name, text, read] of FILES) {
  test(`what was pasted along with ${name} is named, with its line`, (t) => {
    const write = scratchFiles(t);
    read(write(name, text));
    for (const [pasted, message] of [
      [`\`\`\`json\n${text}\`\`\`\n`, /Line 1 is a Markdown fence: remove it and the last line\.$/],
      [`Try this:\n\`\`\`\n${text}\`\`\`\nDone.`, /Line 2 is a Markdown fence: keep only what is between it and line/],
      [`${text}\`\`\``, /is a Markdown fence: remove it\.$/],
      ...['\u00a0\u00a0', '\u00a0 ', ' \u00a0'].map((indent) => [
        text.replaceAll('  ', indent),
        /Line 3 is indented with no-break spaces, as text copied from a web page is\./,
      ]),
    ]) {
      assert.throws(() => read(write(name, pasted)), { code: 'invalid', message });
    }
  });
}

test('a secret or a certificate is not taken for a slip', (t) => {
  const write = scratchFiles(t);
  for (const text of ['```abc\n', '```\n-----BEGIN CERTIFICATE-----\n-----END CERTIFICATE-----\n```\n']) {
    assert.equal(readUserText(write('file', text), 'file'), text);
  }
});
