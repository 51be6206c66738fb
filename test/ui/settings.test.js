import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { keysPage } from '../../scripts/docs/keys.js';
import { generatedPages } from '../../scripts/docs/pages.js';
import { BINDINGS } from '../../src/ui/bindings.js';
import { THEMES } from '../../src/ui/draw/theme.js';
import { bindingFor, hintsFor } from '../../src/ui/keymap.js';
import { defaultSettings, loadSettings } from '../../src/ui/load-settings.js';
import { useCli } from '../support/cli.js';
import { launch, openUi } from '../support/ui.js';

delete process.env.NO_COLOR;
const cli = useCli();

/** It reads twice, since the second time the settings come from their copy. */
async function load(content) {
  process.env.MESOS_TS_HOME = cli.env.MESOS_TS_HOME;
  const path = cli.file('settings.yaml', content);
  const parsed = await loadSettings(path);
  assert.equal(JSON.stringify(await loadSettings(path)), JSON.stringify(parsed));
  return parsed;
}

test('the generated pages of the manual are current', async () => {
  for (const { name, path, text } of await generatedPages())
    assert.equal(
      readFileSync(path, 'utf8'),
      text,
      `${name} is out of date. Run 'npm run docs:keys' to write it again.`,
    );
});

test('the example in docs/keys.md is valid', async () => {
  const { problem, theme, keys } = await load(/```yaml\n([^`]*)/.exec(keysPage())[1]);
  assert.deepEqual([problem, theme, keys.logs], [undefined, THEMES.light, ['l', 'f2']]);
});

test('the default keys, written out in the file, are valid and do not clash', async () => {
  const keys = Object.fromEntries(Object.entries(BINDINGS).map(([name, binding]) => [name, binding.keys]));
  assert.deepEqual(await load({ ui: { keys } }), defaultSettings());
});

const on = (view, settings) => ({ settings, view, focus: view, pane: {}, subject: {}, isLocal: true });

test('a key of the file wins over every default key, and the rest of the section stays', async () => {
  for (const key of new Set(Object.values(defaultSettings().keys).flat())) {
    for (const name of ['kill', 'sort']) {
      const settings = await load({ ui: { theme: 'light', keys: { [name]: key } } });
      assert.deepEqual([settings.problem, settings.theme], [undefined, THEMES.light]);
      assert.equal(bindingFor(on('tasks', settings), key), BINDINGS[name], `${name}: ${key}`);
    }
  }
});

test('a default key gives way only where the key of the file works, and is not hinted there', async () => {
  const settings = await load({ ui: { keys: { kill: 's', copy: 'x' } } });
  const hinted = (view) => hintsFor(on(view, settings)).main.filter(([key]) => key === 's');
  assert.deepEqual([hinted('tasks'), hinted('agents')], [[['s', 'kill']], [['s', 'sort']]]);
  assert.equal(bindingFor(on('agents', settings), 's'), BINDINGS.sort);
  assert.deepEqual(settings.keys.cancel, []);
});

test('keys that the first release let a file share between views still mean what they did', async () => {
  // prettier-ignore
  const views = { offers: ['accept', 'decline'], tasks: ['kill', 'message', 'logs', 'shell', 'everyFramework', 'ended'],
    messages: ['reply'], jobs: ['scale', 'cancel', 'broadcast'], agents: ['lose', 'drain', 'activate', 'maintenance', 'gone'] };
  const bindings = Object.entries(views).flatMap(([view, names]) => names.map((name) => ({ view, name })));
  for (const a of bindings) {
    for (const b of bindings.filter(({ view }) => view !== a.view)) {
      const settings = await load({ ui: { keys: { [a.name]: 'f5', [b.name]: 'f5' } } });
      assert.equal(bindingFor(on(a.view, settings), 'f5'), BINDINGS[a.name], `${a.name} beside ${b.name}`);
    }
  }
});

test('no two default keys clash', () => {
  const plain = Object.entries(BINDINGS).filter(([, { when }]) => !when);
  for (const [name, a] of plain) {
    for (const [other, b] of plain.filter(([each]) => each !== name)) {
      const overlap = !a.views || !b.views || a.views.some((view) => b.views.includes(view));
      assert.ok(!overlap || !a.keys.some((key) => b.keys.includes(key)), `${name} and ${other}`);
    }
  }
});

test('a file reads the same with a byte-order mark, CRLF or UTF-16', async () => {
  const text = 'version: 1\nui:\n  keys: {kill: Ctrl-K, sort: n, scale: 7, frameworks: []}\n  theme: {accent: blue}\n';
  const clean = await load(text);
  assert.deepEqual([clean.keys.kill, clean.keys.scale, clean.theme.accent], [['ctrl+k'], ['7'], 'blue']);
  assert.deepEqual(await load(`\ufeff${text.replaceAll('\n', '\r\n')}`), clean);
  assert.deepEqual(await load(Buffer.from(`\ufeff${text}`, 'utf16le')), clean);
});

const MISTAKES = {
  'ui:\n  them: light': /line 2: there is no setting 'them'. Did you mean 'theme'/,
  'ui:\n\n  theme: solar': /line 3: there is no theme 'solar'. There are: default, light, mono/,
  'ui:\n  theme:\n    bad: rad': /line 3: there is no colour 'rad'. Did you mean 'red'/,
  'ui:\n  keys:\n    logs: L\n    kil: K': /line 4: there is no binding 'kil'. Did you mean 'kill'/,
  'ui:\n  keys:\n    kill: hyper+x': /line 3: 'hyper\+x' is not a key/,
  'ui:\n  keys:\n    kill: ctrl+c': /line 3: 'ctrl\+c' is not a key/,
  'ui:\n  keys:\n    quit: Q\n    kill: Q': /line 4: 'Q' is also your key for 'quit'/,
  'ui:\n  keys: [x]': /line 2: expected lines of the form/,
  'ui:\n  columns:\n    tasks:\n      - name\n      - stat': /line 5: there is no column 'stat'/,
  'ui:\n  columns:\n    tasks: []': /line 3: tasks needs at least one column/,
  'ui:\n  theme: a\n  theme: b': /line 3: /,
};

test('a mistake names its line, and leaves the defaults', async () => {
  for (const [text, complaint] of Object.entries(MISTAKES)) {
    const { problem, ...settings } = await load(text);
    assert.match(problem, complaint);
    assert.deepEqual(settings, defaultSettings());
  }
});

test('the UI uses the keys and columns of the file', async (t) => {
  cli.file('config.yaml', 'version: 1\nui:\n  keys: {kill: K}\n  columns: {tasks: [state, name]}\n');
  await launch(cli, 'mine');
  const ui = await openUi(t, cli);
  ui.type('2');
  await ui.sees(/STATE +NAME\n. running +mine\n[^]*K kill/);
  ui.type('K');
  await ui.sees('y confirm');
});

test('the UI starts with the defaults when the file is wrong, and says where', async (t) => {
  cli.file('config.yaml', 'version: 1\nui:\n  keys:\n    accept: A\n  theme: neon\n');
  const ui = await openUi(t, cli, { columns: 200 });
  await ui.sees(/config\.yaml, line 5: there is no theme 'neon'.*Using the defaults/);
  await ui.sees('a accept');
});
