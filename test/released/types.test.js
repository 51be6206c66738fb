// Today's declarations, type-checked against a release's, member by member.
import assert from 'node:assert/strict';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { emitDeclarations, tsc } from './observe/declarations.js';
import { PROJECT, releases } from './support/releases.js';

const folder = mkdtempSync(join(tmpdir(), 'mesos-ts-types-'));
before(() => emitDeclarations(join(folder, 'today')));
after(() => rmSync(folder, { recursive: true, force: true }));

/** The interfaces that the library makes objects of. Its other interfaces are data. */
const MADE = ['LocalCluster'];
const EVENTS = { SchedulerDriver: 'SchedulerEvents', ExecutorDriver: 'ExecutorEvents' };

/** Only today's class can be given where today's is asked for. So the release's is renamed, and its name is today's. */
const withTodaysClasses = (text) =>
  text.replaceAll(/^export declare class (\w+)/gm, "type $1 = import('mesos-ts').$1;\nexport declare class Released$1");

const opened = (text) => text.replaceAll(/(?<!(?:Omit|Pick)<.*)'\w+'(?: \| '\w+')+/g, '$& | (string & {})');

function* checksOf(text) {
  const none = (check, ...types) => `b.None<b.${check}<${types.join(', ')}>>`;
  for (const [, kind, name, generic] of text.matchAll(/^export (?:declare )?(\w+) (\w+)(<)?/gm)) {
    const at = `'${name}'`;
    if (kind === 'function' || kind === 'const') {
      const [old, open, today] = ['old', 'open', 'today'].map((from) => `typeof ${from}.${name}`);
      yield none('ValueBreaks', old, open, today, at);
      yield none('Gone', old, today, at);
      continue;
    }
    const released = kind === 'class' ? `Released${name}` : name;
    const [old, open, today] = [`old.${released}`, `open.${released}`, `today.${name}`].map((type) =>
      generic ? `${type}<number>` : type,
    );
    if (kind === 'class' || MADE.includes(name)) yield none('MemberBreaks', old, open, today, at);
    if (kind === 'class') {
      yield none('ConstructorBreaks', `typeof ${old}`, `typeof ${today}`, at);
      yield none('Gone', `ConstructorParameters<typeof ${old}>`, `ConstructorParameters<typeof ${today}>`, at);
    }
    yield EVENTS[name] ? none('Gone', `Omit<${old}, 'on' | 'off'>`, today, at) : none('Gone', old, today, at);
    if (kind === 'type') yield none('GoneNames', old, today, at);
  }
}

function* subscriptionsOf(text) {
  for (const [driver, events] of Object.entries(EVENTS)) {
    const [body] = new RegExp(`(?<=interface ${events} \\{)[^]*?\\n\\}`).exec(text);
    for (const event of body.match(/(?<=^ {4})\w+/gm)) {
      const args = `'${event}', (..._: open.${events}['${event}']) => {}`;
      yield `(driver: today.${driver}) => driver.on(${args}).off(${args}) satisfies today.${driver};`;
    }
  }
}

/** The fields of Mesos's messages are held by the list of proto/. These hold the form that they take in a program. */
const MESOS_FORMS = `(task: today.TaskInfo, time: today.TimeInfo, range: today.Value.Range, state: today.TaskState) =>
  [task.name, task.data, task.resources, time.nanoseconds, range.begin, state] satisfies
  [string, Uint8Array | undefined, today.Resource[] | undefined, bigint, number, \`TASK_\${string}\`];`;

async function complaintsAgainst(declarations, today = 'today') {
  const compilerOptions = {
    module: 'preserve',
    lib: ['es2023'],
    strict: true,
    noEmit: true,
    types: ['node'],
    typeRoots: [join(PROJECT, 'node_modules/@types')],
    paths: { 'mesos-ts': [`./${today}/index.d.ts`] },
  };
  const files = {
    'tsconfig.json': JSON.stringify({ compilerOptions, files: ['check.ts'] }),
    'breaks.d.ts': readFileSync(join(import.meta.dirname, 'support/breaks.d.ts'), 'utf8'),
    'old.d.ts': withTodaysClasses(declarations),
    'open.d.ts': opened(withTodaysClasses(declarations)),
    'check.ts': [
      ...Object.entries({ b: './breaks', old: './old', open: './open', today: 'mesos-ts' }).map(
        ([as, from]) => `import type * as ${as} from '${from}';`,
      ),
      `export type Checks = [\n${[...checksOf(declarations)].join(',\n')}\n];`,
      ...subscriptionsOf(declarations),
      MESOS_FORMS,
    ].join('\n'),
  };
  for (const [file, content] of Object.entries(files)) writeFileSync(join(folder, file), content);
  return tsc('--project', folder);
}

for (const { name, text } of releases()) {
  test(`${name}: every export takes what it took, and gives what it gave`, async () => {
    assert.equal(await complaintsAgainst(text('surface/exports.d.ts')), '');
  });
}

/** The complaints if the first release had been followed by one with these changes. */
function complaintsAfter(changes) {
  const released = releases()[0].text('surface/exports.d.ts');
  let changed = released;
  for (const [from, to] of changes) {
    assert.ok(changed.includes(from), from);
    changed = changed.replace(from, to);
  }
  cpSync(join(folder, 'today'), join(folder, 'changed/today'), { recursive: true });
  writeFileSync(join(folder, 'changed/index.d.ts'), changed.replaceAll("'mesos-ts'", "'./today/index.js'"));
  return complaintsAgainst(released, 'changed');
}

test('the check names each kind of break', async () => {
  const breaks = [
    ['    heartbeatMs?: number;\n', '', /LocalClusterOptions\.heartbeatMs is gone/],
    ['get leader(): string', '$& | URL', /MasterConnection\.leader is something else/],
    ['message(data: Uint8Array | string)', 'message(data: Uint8Array)', /ExecutorDriver\.message no longer takes/],
    ['    anyPorts?:', '    anyPorts:', /cutResources no longer takes/],
    ['lose(agent: string)', "lose(agent: 'a1')", /LocalCluster\.lose no longer takes/],
    ['parseResources(text: string): Resource[]', '$& | undefined', /parseResources returns something else/],
    ['        status?: number;\n', '', /MesosError\.item\.status is gone/],
    [" | 'ambiguous'", '', /ErrorCode has no ambiguous/],
    ['agentLost: [agentId: string]', 'agentLost: [agentId: number]', /agentId: number/],
    ['): JobSpec;', '): any;', /decodeJob\.result is any/],
    ['export interface Outage', 'interface Outage', /Outage/],
    ['Duration, agent, ', 'agent, ', /Duration/],
  ];
  const complaints = await complaintsAfter(breaks);
  for (const [, , complaint] of breaks) assert.match(complaints, complaint);
});

test('the check lets additions pass', async () => {
  const additions = [
    ['    heartbeatMs?: number;\n', '$&    racks?: number;\n'],
    ['    lacking: string;\n', '$&    short: number;\n'],
    ['teardown(): Promise<void>;', 'teardown(options?: CallOptions): Promise<void>;\n    pause(): void;'],
    [" | 'ambiguous'", "$& | 'busy'"],
    [" | 'stay'", "$& | 'wait'"],
    ['agentLost: [agentId: string]', 'agentBack: [agentId: string];\n    agentLost: [agentId: string, why: string]'],
  ];
  assert.equal(await complaintsAfter(additions), '');
});
