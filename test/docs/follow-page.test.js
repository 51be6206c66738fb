import assert from 'node:assert/strict';
import { test } from 'node:test';
import { follow, isAsShown } from './follow-page.js';

const block = (info, ...lines) => ['```' + info, ...lines, '```', ''].join('\n');

test('ids, times and the width of columns may differ from the page, and nothing else may', () => {
  const shown = 'web.0123456789  running  10:00:00  <1m\n';
  assert.ok(isAsShown('web.abcdefabcd   running 23:59:59 2m', shown));
  assert.ok(!isAsShown('web.abcdefabcd  failed  23:59:59  2m', shown));
  assert.ok(!isAsShown(`${shown}a warning`, shown));
  assert.ok(!isAsShown('a warning', ''));
  assert.ok(isAsShown('a\nb\nc\nd', 'a\n…\nd\n'));
  assert.ok(!isAsShown('a\nb\nc', 'a\n…\nd\n'));
});

test('a page keeps its files, exports and exit code from one command to the next', (t) =>
  follow(
    t,
    block('text file=note', 'hello') +
      block('sh', 'exit 1') +
      block('console', '$ export FILE=note', '$ cat $FILE; exit 3', 'hello', '$ echo $?', '3'),
  ));

test('a page fails on other output, on an exit code that it does not show, and with no command', async (t) => {
  await assert.rejects(follow(t, block('console', '$ echo one', 'two')), /printed:\none\n/);
  await assert.rejects(follow(t, block('console', '$ false')), /exited 1/);
  await assert.rejects(follow(t, block('sh', 'true')), /no command/);
});
