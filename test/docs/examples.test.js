import assert from 'node:assert/strict';
import { test } from 'node:test';
import { followPage } from './follow-page.js';
import { codeBlocks, readPage } from './markdown.js';

const PAGES = [
  'README.md',
  'docs/commands.md',
  'docs/connecting.md',
  'docs/events.md',
  'docs/glossary.md',
  'docs/job-files.md',
  'docs/jobs.md',
  'docs/logs.md',
  'docs/messages.md',
  'docs/on-call.md',
  'docs/operating.md',
  'docs/resources.md',
  'docs/services.md',
];

for (const page of PAGES) test(`the worked examples of ${page} print what it shows`, (t) => followPage(t, page));

test("the README's answer of why is one that the recipes get", () => {
  const { body } = codeBlocks(readPage('README.md')).find((block) => block.body.startsWith('$ mesos-ts why'));
  assert.ok(readPage('docs/on-call.md').includes(body));
});
