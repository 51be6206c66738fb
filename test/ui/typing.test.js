// Words that are typed with no field open, and keys that are meant, on every view and page.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { BINDINGS } from '../../src/ui/bindings.js';
import { BURST_MS } from '../../src/ui/typing-guard.js';
import { holds } from '../support/property.js';
import { Stage, taskRow } from './stage.js';

const ENTER = '\r';
const DOWN = '\x1b[B';
const VIEWS = '1234567890'.split('');
const TEXT_PAGES = [['2', 'l'], ['2', ENTER], ['?'], [':tasks\r']];
/** The keys that lead to each view and page. */
const PLACES = [...VIEWS.flatMap((view) => [[view], [view, ENTER]]), ...TEXT_PAGES, ['2', ' '], ['4', ' '], ['v']];

/** No words, but what a quick operator types: moves, and then one key that acts, or one that asks and its answer. */
const MEANT = /^[jkgG\d ?/]*([dpL]|e+|[xaDOXM]+y)$/;

function stager(t) {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  return async (...keys) => {
    const stage = new Stage(t.mock.timers);
    await stage.press(...keys);
    return stage;
  };
}

test('no word changes anything, on any view or page, at any pace, with or without Enter', async (t) => {
  const at = stager(t);
  // A colon is left out: what follows one is a command.
  const bound = Object.entries(BINDINGS).flatMap(([, { keys }]) =>
    keys.filter((key) => key.length === 1 && key !== ':'),
  );
  const letter = fc.constantFrom(...bound, ...'xyxyxyri -'.split(''));
  const word = fc.oneof(
    fc.constantFrom(
      'proxy',
      'oxy',
      'xylophone',
      'needle',
      'deploy',
      'dd',
      'api',
      'mysql',
      'n0',
      'exit',
      'Load',
      'help',
    ),
    fc.array(letter, { minLength: 2, maxLength: 8 }).map((letters) => letters.join('')),
  );
  const pace = fc.oneof(fc.constantFrom(0, 120), fc.integer({ min: 20, max: BURST_MS - 1 }));
  for (const place of PLACES) {
    const property = fc.asyncProperty(word, fc.constantFrom('', ENTER), pace, async (text, end, gapMs) => {
      fc.pre(!MEANT.test(text + end) && (gapMs > 0 || end === ''));
      const stage = await at(...place);
      await stage.type(text + end, gapMs);
      await stage.press();
      assert.deepEqual(stage.changes, [], `after ${JSON.stringify(place)}`);
    });
    await holds(property, 40);
  }
});

test('/ opens a field on every view and page', async (t) => {
  const at = stager(t);
  for (const place of PLACES) {
    const stage = await at(...place);
    await stage.type('/proxy', 120);
    assert.match(stage.text, /^ \/proxy $/m);
    await stage.press(ENTER);
    assert.match(stage.text, /^\S.* \/proxy/m);
    assert.deepEqual(stage.changes, []);
  }
});

test('a page of text shows the lines that match, until Esc', async (t) => {
  const at = stager(t);
  const cases = [
    ['proxy', 'the Proxy is up', 'stopped'],
    ['web.1', 'web.1', 'Resources'],
    ['(osc', 'Copy the id', 'Decline the offer'],
    ['second', 'second line', 'first line'],
  ];
  for (const [index, [filter, kept, hidden]] of cases.entries()) {
    const stage = await at(...TEXT_PAGES[index], `/${filter}\r`);
    assert.ok(stage.text.includes(`/${filter} · 1 of `) && stage.text.includes(kept), stage.text);
    assert.ok(!stage.text.includes(hidden));
    await stage.press('/zzz\r');
    assert.match(stage.text, /No line on this page matches/);
    stage.input.take([{ name: 'esc' }]);
    await stage.settle();
    assert.ok(stage.text.includes(hidden), stage.text);
  }
});

test('a stray key and an ignored word are both named', async (t) => {
  const stage = await stager(t)('2');
  await stage.type('usx', 120);
  assert.match(stage.text, /'u' means nothing here.* Ignored 'sx' after it/);
  assert.deepEqual([stage.app.dialog, stage.app.pane.query.sort], [undefined, undefined]);
  await stage.press('query');
  assert.match(stage.text, /Ignored 'query', typed in a burst/);
  assert.equal(stage.left, false);
});

test('a word closes the question that it opened, so that the next word cannot answer it', async (t) => {
  const stage = await stager(t)('2');
  await stage.type('xml', 120);
  await stage.press('y');
  assert.deepEqual(stage.changes, []);
});

test('y answers at once, and a quick one as soon as no word has followed it', async (t) => {
  const stage = await stager(t)('2');
  await stage.type('x');
  await stage.wait(BURST_MS);
  await stage.type('y');
  assert.equal(stage.changes.length, 1);

  await stage.press();
  await stage.type('jxy', 120);
  assert.equal(stage.changes.length, 1);
  await stage.wait(BURST_MS);
  await stage.settle();
  assert.equal(stage.changes.length, 2);

  await stage.press('xy');
  assert.equal(stage.changes.length, 2);
});

test('a held key moves with every repeat, and is not locked out by a stray key', async (t) => {
  const stage = await stager(t)('2');
  await stage.change(
    'tasks',
    Array.from({ length: 30 }, (_, index) => taskRow(`t${index}`)),
  );
  await stage.type('jjjjj', 30);
  assert.equal(stage.app.pane.cursor, 5);
  await stage.type(`u${DOWN}`);
  assert.equal(stage.app.pane.cursor, 6);
  await stage.type('k'.repeat(40), 30);
  assert.equal(stage.app.pane.cursor, 0);
});

test('a form that was filled in without a pause takes a second Enter', async (t) => {
  const stage = await stager(t)('2');
  await stage.type('mhello\r', 120);
  assert.match(stage.text, /hello[^]*Check it, then press Enter/);
  await stage.press(ENTER);
  assert.deepEqual(stage.changes, [['message', { task: 'F1/web.1', payload: { text: 'hello' } }]]);
});

test('a form that a script fills in takes one Enter', async (t) => {
  const stage = await stager(t)('2mhello\r');
  assert.deepEqual(stage.changes, [['message', { task: 'F1/web.1', payload: { text: 'hello' } }]]);
});

test('each key that is meant acts once, on exactly the row shown, after at most one question', async (t) => {
  const at = stager(t);
  const shell = ['shell', ['exec', '-it', 'F1/web.1', '--', 'sh']];
  const cases = [
    [['p'], ['suppress', null]],
    [['d'], ['decline', { offers: ['O1'] }]],
    [[`d${DOWN}`], ['decline', { offers: ['O1'] }]],
    [['2', 'e'], shell],
    [['2', 'ee'], shell],
    [
      ['2', 'x', 'y'],
      ['kill', { tasks: ['F1/web.1'] }],
    ],
    [
      ['5', 'm', 'hi\r'],
      ['message', { task: 'F1/web.1', payload: { text: 'hi' } }],
    ],
    [
      ['6', 'x', 'y'],
      ['cancel', { job: 'web' }],
    ],
    [
      ['6', 'n', '1\r', 'y'],
      ['scale', { job: 'web', instances: 1 }],
    ],
    [
      ['8', 'd'],
      ['answerPreemption', { preemption: 'P1', answer: 'decline' }],
    ],
  ];
  for (const [keys, change] of cases) {
    const stage = await at();
    stage.alsoAsks = ['kill', 'cancel', 'scale'];
    await stage.press(...keys);
    assert.deepEqual([stage.changes, stage.app.dialog], [[change], undefined]);
  }
  assert.ok((await at('q')).left);
});

test('logs, details and usage are asked for by exact names', async (t) => {
  const { reads } = await stager(t)('2', ENTER, 'l', '0', ENTER);
  assert.deepEqual(
    new Set(reads.map((read) => read.join(' '))),
    new Set(['usage F1/web.1', 'inspect F1/web.1', 'logs F1/web.1', 'inspect F1/S1/E1']),
  );
});

test('a key does nothing to a row that came under the selection too late to be seen', async (t) => {
  const stage = await stager(t)('2');
  await stage.change('tasks', [taskRow('newer'), taskRow('web')]);
  stage.input.take([{ name: 'l', text: 'l' }]);
  assert.deepEqual(stage.reads, []);

  await stage.press();
  await stage.change('tasks', [taskRow('newest'), taskRow('newer'), taskRow('web')]);
  await stage.settle();
  await stage.type('e', 120);
  assert.match(stage.text, /The selected row had just changed/);

  await stage.press('1');
  await stage.type('d');
  await stage.change('offers', [{ ...stage.rows.offers[0], id: 'O2' }]);
  await stage.press('2', 'x', 'y');
  assert.deepEqual(stage.changes, [['kill', { tasks: ['F1/newest.1'] }]]);
});

test(':view reaches every view, and the help names those that have no key', async (t) => {
  const stage = await stager(t)('?', '/:volumes\r');
  assert.match(stage.text, /:volumes +List the persistent volumes/);
  stage.rows.volumes = [{ id: 'data', agent_id: 'S1', hostname: 'a1', role: 'db', size: 64 }];
  await stage.press(':view volumes\r');
  assert.match(stage.text, /Volumes 1[^]*data +a1 +db +64 MB/);
  await stage.press(ENTER);
  assert.match(stage.text, /Volumes: data[^]*Role +db/);
  await stage.press('2', ':volumes\r');
  assert.equal(stage.app.focus, 'volumes');
  await stage.press('2', ':view nothing\r');
  assert.match(stage.text, /Name one of the views: overview, offers, tasks/);
  assert.equal(stage.app.focus, 'tasks');
});
