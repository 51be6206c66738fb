import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { match } from '../../src/daemon/api/name-match.js';
import { asksForEnded, compileFilter } from '../../src/daemon/api/lists/filter.js';
import { sortSliced } from '../../src/util/sliced.js';
import { VIEWS } from '../../src/views/index.js';
import { fromJson } from '../../src/mesos/schema-check.js';
import { holds } from '../support/property.js';
import { readRecording } from '../support/recordings.js';
import { clusterState } from '../support/cluster-state.js';

test('a filter takes words, whole field values, wildcards, alternatives and negation', () => {
  const rows = [
    { name: 'web-1', rack: 'r1' },
    { name: 'web-10', rack: 'r12' },
    { name: 'my db', rack: 'r2' },
  ];
  const view = { key: (row) => `${row.rack}.3fa2c07d`, words: (row) => [row.name], field: (row, name) => [row[name]] };
  const passing = (filter) =>
    rows
      .filter(compileFilter(filter, view))
      .map((row) => row.name)
      .join();
  assert.equal(passing('WEB'), 'web-1,web-10');
  assert.equal(passing('rack:r1'), 'web-1');
  assert.equal(passing('rack:r1* !name:web-1'), 'web-10');
  assert.equal(passing('rack:r12,r2'), 'web-10,my db');
  assert.equal(passing('name:"my db"'), 'my db');
  assert.equal(passing('web-.'), '');
  assert.equal(passing('a2'), '', 'a short word is not looked for in ids');
  assert.equal(passing('r2.3fa2'), 'my db');
  assert.equal(compileFilter('  ', view), undefined);
});

test('a value outside a closed set is refused, and one that is being typed is not', () => {
  for (const rules of Object.values(VIEWS).map((view) => view.fields ?? {})) {
    const view = { rules, field: (value) => [value] };
    for (const [name, { choices = [] }] of Object.entries(rules)) {
      for (const choice of choices) {
        assert.ok(compileFilter(`${name}:${choice.toUpperCase()}`, view)(choice));
        for (const term of [`${name}:${choice}x`, `!${name}:${choice}x`, `${name}:${choice},${choice}x`])
          assert.throws(() => compileFilter(term, view), { code: 'invalid', message: new RegExp(`mean '${choice}'`) });
        for (let length = 0; length < choice.length; length++) {
          const start = choice.slice(0, length);
          assert.equal(compileFilter(`${name}:${start}`, view, { typing: true })(choice), !choices.includes(start));
        }
      }
    }
  }
  const tasks = { rules: VIEWS.tasks.fields };
  assert.throws(() => compileFilter('!state:', tasks), /cannot be empty.*running/);
  assert.throws(() => compileFilter('state:x*', tasks), /one of these: staging/);
  assert.ok(compileFilter('state:TASK_FAILED,kill* constructor:any', tasks));
});

test('a filter brings ended tasks in only if it is after them', () => {
  const asks = (filter) => asksForEnded(filter, { rules: VIEWS.tasks.fields });
  const after = ['state:failed', 'web state:running,TASK_KILLED', 'state:fin*', 'exit_code:3', 'reason:*', 'Failed'];
  assert.deepEqual(after.filter(asks), after);
  assert.deepEqual(
    [undefined, 'web', 'state:unreachable', '!state:failed', '!failed', '!exit_code:0', 'name:failed'].filter(asks),
    [],
  );
});

test('a sort in slices agrees with a plain one, and counts numbers as numbers', async () => {
  const items = fc.sample(fc.record({ value: fc.option(fc.nat(500), { nil: undefined }) }), {
    seed: 1,
    numRuns: 20_000,
  });
  for (const sign of [1, -1]) {
    const plain = items.toSorted(
      (a, b) => (a.value === undefined ? 1e9 : sign * a.value) - (b.value === undefined ? 1e9 : sign * b.value),
    );
    const sliced = await sortSliced(items, (item) => item.value, sign < 0);
    assert.ok(sliced.length === plain.length && sliced.every((item, index) => item === plain[index]));
  }
  assert.deepEqual(await sortSliced(['web-10', 'Web-2', 'db'], String, false), ['db', 'Web-2', 'web-10']);
});

test('a name is an id, a whole name or a unique end of an id, and never a start', () => {
  const naming = { noun: 'task', id: (item) => item[0], name: (item) => item[1] };
  const find = (name) =>
    match(
      name,
      [
        ['web-1.aa1', 'web-1'],
        ['web-10.ba1', 'web-10'],
      ],
      naming,
    )?.get()[1];
  assert.deepEqual(['web-1', 'web-10.ba1', 'ba1', 'web', ''].map(find), [
    'web-1',
    'web-10',
    'web-10',
    undefined,
    undefined,
  ]);
  assert.throws(() => find('a1'), { code: 'ambiguous', message: /web-1\.aa1.*web-10\.ba1/ });
  holds(
    fc.property(fc.uniqueArray(fc.string({ minLength: 1 }), { minLength: 1 }), (ids) =>
      ids.every(
        (id) =>
          match(
            id,
            ids.map((each) => [each, 'n']),
            naming,
          ).get()[0] === id,
      ),
    ),
  );
});

test('things that share an id are told apart by their exact names', () => {
  const naming = { noun: 'task', id: () => 'web', name: () => null, exactName: (owner) => `${owner}/web` };
  assert.throws(() => match('web', ['F1', 'F2'], naming).get(), /F1\/web.*F2\/web/);
});

/** Plays a real master's operator stream, and gives what was announced of agents. */
function watchRecording(name) {
  const announced = [];
  const cluster = clusterState((change, agent) => announced.push(`${change} ${agent.state}`));
  for (const { who, kind, message, ms } of readRecording(name)) {
    if (who !== 'operator' || kind !== 'event') continue;
    const event = fromJson('master.Event', message);
    if (event.subscribed) load(cluster, event.subscribed.get_state);
    else cluster.apply(event, ms);
  }
  return { announced, losses: cluster.agents.losses.rows(String, 0) };
}

function load(cluster, state) {
  cluster.beginLoad();
  cluster.loadPart(state, 0);
  cluster.endLoad(0);
}

test("agent loss is worked out from a real master's operator stream, which does not announce it", () => {
  const { announced, losses } = watchRecording('faults/agent-partition');
  assert.deepEqual(announced, ['agent_lost unreachable', 'agent_back active']);
  assert.deepEqual(
    losses.map(({ state, agents, tasks }) => [state, agents[0].hostname, tasks.map((task) => task.name)]),
    [['back', '127.0.0.11', ['aware', 'unaware']]],
  );
  assert.deepEqual(watchRecording('faults/agent-shutdown').announced, ['agent_lost gone']);
});

test('a view that is opened after a loss shows its tasks, and says what it cannot know', () => {
  const { message } = readRecording('faults/agent-partition').find((line) => line.message?.get_tasks);
  const cluster = clusterState();
  load(cluster, fromJson('master.Response', message));
  const [loss, unnamed] = cluster.agents.losses.rows(String, 2);
  assert.deepEqual(
    [loss.state, loss.lost_at, loss.agents[0].hostname, loss.task_count],
    ['unreachable', new Date(1798200378365).toISOString(), null, 2],
  );
  assert.match(loss.note, /before we looked/);
  assert.match(unnamed.note, /2 more unreachable agents/);
  assert.deepEqual(
    cluster.allTasks().map((task) => task.ended),
    [false, false],
  );
});
