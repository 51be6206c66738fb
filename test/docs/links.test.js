import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { anchors, linkTargets, readPage, ROOT } from './markdown.js';

const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  ...readdirSync(join(ROOT, 'docs'), { recursive: true })
    .filter((file) => file.endsWith('.md'))
    .map((file) => join('docs', file)),
];

function resolves(page, target) {
  const [path, anchor] = target.split('#');
  const file = path === '' ? page : join(dirname(page), decodeURI(path));
  if (!existsSync(join(ROOT, file))) return false;
  return anchor === undefined || anchors(readPage(file)).includes(anchor);
}

test('every relative link of the manual leads to a file, and every anchor to a heading', () => {
  const broken = PAGES.flatMap((page) =>
    linkTargets(readPage(page))
      .filter((target) => !/^[a-z]+:/.test(target) && !resolves(page, target))
      .map((target) => `${page}: ${target}`),
  );
  assert.deepEqual(broken, []);
});

test('links and headings are found outside code only', () => {
  const text = [
    "# Marathon's `run` files",
    '[`a`](a.md#b) ![c](c.svg "C") `[no](no.md)`',
    '```sh',
    '# [no](no.md)',
    '```',
    "## Marathon's run files",
    '[d]: d.md',
  ].join('\n');
  assert.deepEqual(linkTargets(text), ['a.md#b', 'c.svg', 'd.md']);
  assert.deepEqual(anchors(text), ['marathons-run-files', 'marathons-run-files-1']);
});
