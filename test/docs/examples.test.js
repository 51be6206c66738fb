import { test } from 'node:test';
import { followPage } from './follow-page.js';

const PAGES = [
  'README.md',
  'docs/commands.md',
  'docs/connecting.md',
  'docs/glossary.md',
  'docs/jobs.md',
  'docs/messages.md',
  'docs/operating.md',
];

for (const page of PAGES) test(`the worked examples of ${page} print what it shows`, (t) => followPage(t, page));
