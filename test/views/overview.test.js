// The overview's decisions: how the map fits its room, and which attribute groups it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { isLost, unknownAgent } from '../../src/cluster/records.js';
import { rankAttributes } from '../../src/daemon/api/overview/attributes.js';
import { overview, overviewCell } from '../../src/daemon/api/overview/index.js';
import { MOST_CELLS, shortHost } from '../../src/views/overview/map-plan.js';
import { mapHeading, mapLines, placesOn } from '../../src/views/overview/map.js';
import { meters } from '../../src/views/overview/meters.js';
import { textWidth } from '../../src/views/overview/text.js';
import { clusterState } from '../support/cluster-state.js';
import { holds } from '../support/property.js';

const cpus = (value) => [{ name: 'cpus', type: 'SCALAR', scalar: { value } }];
const FOUR = cpus(4);
const task = (frameworkId, amount) => ({ frameworkId, resources: cpus(amount) });

const agent = (n, attributes, more) => ({
  ...unknownAgent(`S${n}`),
  hostname: `a${n}`,
  resources: FOUR,
  attributes: Object.entries(attributes).map(([name, value]) => ({ name, type: 'TEXT', text: { value } })),
  ...more,
});

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));

/** A request to a daemon that knows just these agents. */
function requestOn(all) {
  const state = clusterState();
  for (const each of all) {
    state.agents.byId.set(each.id, each);
    if (isLost(each.state)) state.agents.lost.add(each);
  }
  const cluster = { state, gauges: {}, loaded: true, phase: 'limited', warning: null, settled: async () => {} };
  return { framework: { cluster, state: {}, tasksOn: ({ tasks }) => tasks } };
}

const textOf = (lines) => lines.map((line) => line.map(({ text }) => text).join('')).join('\n');

test('every agent is in one cell, and the map keeps to its room', async () => {
  const sizes = fc.oneof(
    fc.array(fc.integer({ min: 1, max: 150 }), { minLength: 1, maxLength: 12 }),
    fc.array(fc.integer({ min: 1, max: 3 }), { minLength: 100, maxLength: 600 }),
  );
  const rooms = fc.record({ width: fc.integer({ min: 37, max: 220 }), height: fc.integer({ min: 2, max: 30 }) });
  const names = fc.constantFrom('r', '日本', 'a-very-long-name-of-a-rack-', '\x1b[2J');
  const fits = async (racks, room, prefix) => {
    let n = 0;
    const all = racks.flatMap((size, rack) => times(size, () => agent(n++, { rack: prefix + rack })));
    const { overview: seen, plan } = await overview(requestOn(all), { room });
    const cells = seen.groups.flatMap((group) => group.cells);
    assert.equal(
      cells.reduce((sum, cell) => sum + cell.agents, 0),
      all.length,
    );
    assert.ok(cells.length <= MOST_CELLS);
    const places = placesOn(seen, plan);
    const lines = mapLines(seen, plan, places, places.at(-1));
    assert.ok(lines.length <= room.height);
    for (const line of [...lines, mapHeading(seen, plan, room.width), ...meters(seen, room.width, 4)])
      assert.ok(textWidth(line) <= room.width, textOf([line]));
    assert.ok(!textOf(lines).includes('\x1b'));
  };
  await holds(fc.asyncProperty(sizes, rooms, names, fits), 60);
});

test('a lost rack, a closed agent and each load have a shape of their own', async () => {
  const all = [
    agent(1, { rack: 'r1' }),
    agent(2, { rack: 'r1' }, { tasks: [task('F1', 0.1)] }),
    agent(3, { rack: 'r1' }, { tasks: [task('F1', 1), task('F2', 3)] }),
    agent(4, { rack: 'r1' }, { state: 'drained' }),
    agent(5, { rack: 'r10' }, { state: 'unreachable', tasks: [task('F1', 2)] }),
    agent(6, { rack: 'r2' }, { state: 'disconnected' }),
    agent(7, {}),
  ];
  const { overview: seen, plan } = await overview(requestOn(all), { room: { width: 20, height: 4 } });
  assert.deepEqual(
    textOf(mapLines(seen, plan, placesOn(seen, plan)))
      .trimEnd()
      .split(/ *\n/),
    ['r1      26% · ▁ ▇ ○', 'r2     LOST ✗', 'r10    LOST ✗', '(none)   0% ·'],
  );
  assert.deepEqual(seen.resources, { cpus: { total: 20, allocated: 4.1, lost: 8 } });
  assert.deepEqual(
    seen.frameworks.map(({ id, share }) => [id, share]),
    [
      ['F2', 0.15],
      ['F1', 0.055],
    ],
  );
});

test('an agent that is gone shows for an hour, unless its machine is back', async () => {
  const gone = (n, minutes) => agent(n, {}, { state: 'gone', lostAt: Date.now() - minutes * 60_000 });
  const all = [gone(1, 5), gone(2, 90), gone(3, 5), agent(4, {}, { hostname: 'a3' })];
  const { overview: seen } = await overview(requestOn(all), {});
  assert.deepEqual(
    seen.groups[0].cells.map(({ name, lost }) => [name, lost]),
    [
      ['a1', 1],
      ['a3', 0],
    ],
  );
});

test("a place's filter names its agents by id wherever an attribute would not do", async () => {
  const request = requestOn([agent(1, { rack: 'r 1' }), agent(2, { rack: 'a,*' }), agent(3, { state: 'x' })]);
  const filterOf = async (query) => (await overviewCell(request, { by: 'rack', ...query })).trim();
  assert.equal(await filterOf({ group: 'r 1' }), 'rack:"r 1"');
  assert.equal(await filterOf({ group: 'r 1', cell: 0 }), 'id:S1');
  assert.equal(await filterOf({ group: 'a,*' }), 'id:S2');
  assert.equal(await filterOf({ group: null }), '!rack:*');
  assert.equal(await filterOf({ by: 'state', group: 'x' }), 'id:S3');
});

test('a fault domain groups the map before other attributes, and a serial number never does', async () => {
  const ranked = (make) => rankAttributes(times(60, (n) => agent(n, make(n))));
  const others = (n) => ({ os: 'linux', serial: `s${n}`, kind: `k${n % 2}`, pod: `p${n % 6}` });
  assert.deepEqual(await ranked((n) => ({ ...others(n), zone: `z${n % 3}`, rack_id: `r${n % 20}` })), [
    'rack_id',
    'zone',
    'pod',
    'kind',
  ]);
  assert.equal((await ranked((n) => ({ ...others(n), rack: 'only' })))[0], 'pod');
  assert.deepEqual(await ranked((n) => ({ os: 'linux', serial: `s${n}` })), []);
});

test('a hostname loses its domain, and an address stays whole', () => {
  assert.equal(shortHost('10-a.example.com … 10.0.0.7'), '10-a … 10.0.0.7');
});
