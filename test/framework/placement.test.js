import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { PlacementFailures } from '../../src/framework/placement/failures.js';
import { place } from '../../src/framework/placement/place.js';
import { joinOffers } from '../../src/framework/placement/slots.js';
import { toNanoseconds } from '../../src/mesos/durations.js';
import { parseConstraint } from '../../src/job/check.js';
import { summarizeResources } from '../../src/mesos/resource-summary.js';
import { parseResources } from '../../src/mesos/resource-text.js';
import { containsResources } from '../../src/mesos/resources.js';
import { holds } from '../support/property.js';

const NOW = 1e12;
let offers = 0;

function offer(hostname, resources, { rack, role = 'web', ...more } = {}) {
  const allocation_info = { role };
  return {
    id: { value: `O${++offers}` },
    agent_id: { value: `S-${hostname}` },
    hostname,
    allocation_info,
    resources: parseResources(resources).map((resource) => ({ ...resource, allocation_info })),
    attributes: rack ? [{ name: 'rack', type: 'TEXT', text: { value: rack } }] : undefined,
    ...more,
  };
}

function placing(job, offered, request = {}) {
  const spec = {
    id: 'job',
    cmd: 'true',
    instances: 1,
    cpus: 0.1,
    mem: 0,
    ...job,
    constraints: job.constraints?.map(parseConstraint),
  };
  const failures = new PlacementFailures();
  const placed = place({ spec, instances: spec.instances, now: NOW, ...request }, joinOffers(offered, NOW), failures);
  return { placed, hosts: placed.map(({ slot }) => slot.hostname), why: failures.describe() };
}

const racks = (...names) => names.map((rack, index) => offer(`a${index + 1}`, 'cpus:4', { rack }));

test('a task is cut from reserved and unreserved parts, with their fields', () => {
  const offered = offer('a1', 'cpus:1;cpus(web):1');
  const [{ share }] = placing({ cpus: 1.5 }, [offered]).placed;
  assert.deepEqual(share.main, [offered.resources[1], { ...offered.resources[0], scalar: { value: 0.5 } }]);
});

test('ports come from all ranges and roles, and matter only to a task that asks', () => {
  const offered = offer('a1', 'cpus:1;ports:[80-80,443-443];ports(web):[9000-9001]');
  const [{ share }] = placing({ ports: [{}, { port: 443 }, {}, {}] }, [offered]).placed;
  assert.deepEqual(share.ports, [80, 443, 9000, 9001]);
  assert.ok(containsResources(offered.resources, share.main));
  assert.equal(placing({}, [offer('a1', 'cpus:1')]).placed.length, 1);
  assert.equal(placing({ ports: [{}] }, [offer('a1', 'cpus:1')]).why, 'needs 1 port; the largest offer has 0');
});

test("three tasks of 0.1 fit 0.3, unless a new executor's share counts too", () => {
  const small = () => [offer('a1', 'cpus:0.3;mem:1024;disk:256')];
  assert.equal(placing({ instances: 4 }, small()).placed.length, 3);
  assert.equal(placing({ instances: 4, interactive: true }, small()).placed.length, 1);
  assert.match(placing({ interactive: true }, [offer('a1', 'cpus:1;mem:1024;disk:255')]).why, /^needs 256.* disk/);
  assert.equal(placing({ interactive: true }, [offer('a1', 'cpus:1;mem:1024')]).placed.length, 1);
  const shared = { instances: 4, executor: { command: 'x', id: 'mine' } };
  assert.equal(placing(shared, small()).placed.length, 2);
  assert.equal(placing(shared, [offer('a1', 'cpus:0.3', { executor_ids: [{ value: 'mine' }] })]).placed.length, 3);
});

test('offers are joined within an agent and a role, never across', () => {
  const halves = [
    offer('a1', 'cpus:1'),
    offer('a2', 'cpus:1'),
    offer('a1', 'cpus:1', { role: 'db' }),
    offer('a1', 'cpus:1'),
  ];
  const { placed } = placing({ cpus: 2, instances: 2 }, halves);
  assert.deepEqual(
    placed.map(({ slot }) => slot.offerIds),
    [[halves[0].id.value, halves[3].id.value]],
  );
  assert.deepEqual(placing({ instances: 3 }, racks('r1', 'r2')).hosts, ['a1', 'a1', 'a1']);
});

test("each of Marathon's constraints holds", () => {
  const hosts = (constraint, request) =>
    placing({ instances: 4, constraints: [constraint] }, racks('r1', 'r1', 'r10', undefined), request).hosts.join(' ');
  assert.equal(hosts('hostname:UNIQUE'), 'a1 a2 a3 a4');
  assert.equal(hosts('rack:UNIQUE'), 'a1 a3');
  assert.equal(hosts('rack:UNIQUE', { placed: [['r1']] }), 'a3');
  assert.equal(hosts('rack:CLUSTER:r10'), 'a3 a3 a3 a3');
  assert.equal(hosts('rack:CLUSTER', { placed: [['r10']] }), 'a3 a3 a3 a3');
  assert.equal(hosts('rack:GROUP_BY'), 'a1 a3 a1 a3');
  assert.equal(hosts('rack:GROUP_BY', { placed: [['r1'], ['r1'], ['r1']] }), 'a3 a3 a3 a1');
  assert.equal(hosts('rack:GROUP_BY:3'), 'a1 a3');
  assert.equal(hosts('@hostname:MAX_PER:2'), 'a1 a1 a2 a2');
  assert.equal(hosts('rack:LIKE:r1.'), 'a3 a3 a3 a3');
  assert.equal(hosts('rack:UNLIKE:r1.*'), 'a4 a4 a4 a4');
  assert.equal(hosts('rack:IS:r10'), 'a3 a3 a3 a3');
  assert.equal(hosts('@zone:LIKE:.*'), '');
});

test('a job that cannot be placed says why, in numbers', () => {
  assert.equal(
    placing({ cpus: 8 }, [offer('a1', 'cpus:4'), offer('a2', 'cpus:2')]).why,
    'needs 8 cpus; the largest offer has 4',
  );
  assert.equal(placing({ constraints: ['rack:LIKE:r1.*'] }, racks('r2', 'r3')).why, '2 agents fail rack LIKE r1.*');
  assert.equal(
    placing({ mem: 2048 }, [offer('a1', 'cpus:1;mem:512')]).why,
    'needs 2 GB mem; the largest offer has 512 MB',
  );
});

test('agents whose maintenance is near are avoided, unless named', () => {
  const due = (host, minutes) =>
    offer(host, 'cpus:0.1', { unavailability: { start: toNanoseconds(NOW + minutes * 60e3) } });
  const { hosts, why } = placing({ instances: 3 }, [due('soon', 10), due('later', 600), offer('never', 'cpus:0.1')]);
  assert.deepEqual(hosts, ['never', 'later']);
  assert.match(why, /1 agent is near maintenance/);
  assert.deepEqual(placing({}, [due('soon', 10)], { agent: 'soon' }).hosts, ['soon']);
});

test('agents with GPUs are the last choice of a task that needs none', () => {
  assert.deepEqual(placing({}, [offer('scarce', 'cpus:1;gpus:1'), offer('plain', 'cpus:1')]).hosts, ['plain']);
});

test('revocable resources and volumes are used only when asked for', () => {
  const offered = offer('a1', 'cpus:2;disk(web):100');
  Object.assign(offered.resources[0], { revocable: {} });
  Object.assign(offered.resources[1], { disk: { persistence: { id: 'data' } } });
  assert.equal(placing({}, [offered]).placed.length, 0);
  assert.equal(placing({ revocable: true, disk: 1 }, [offered]).placed.length, 0);
  const [{ share }] = placing({ revocable: true, volumes: [{ id: 'data', containerPath: 'here' }] }, [offered]).placed;
  assert.deepEqual(summarizeResources(share.main), { cpus: 0.1, disk: 100 });
  assert.equal(share.main[1].disk.volume.container_path, 'here');
});

test('placement never exceeds an offer or breaks a constraint', () => {
  const agent = fc.record({
    cpus: fc.nat(30),
    reserved: fc.nat(10),
    ports: fc.nat(5),
    rack: fc.constantFrom('r1', 'r2', 'r3', undefined),
  });
  const constraint = fc.constantFrom(
    'hostname:UNIQUE',
    'rack:UNIQUE',
    'rack:CLUSTER',
    'rack:GROUP_BY',
    'hostname:GROUP_BY',
    'rack:MAX_PER:3',
    'rack:LIKE:r[12]',
    'rack:UNLIKE:r1',
    'rack:IS:r2',
  );
  const job = fc.record({
    instances: fc.integer({ min: 1, max: 30 }),
    cpus: fc.constantFrom(0.1, 0.3, 1),
    interactive: fc.boolean(),
    ports: fc.array(fc.constant({}), { maxLength: 2 }),
    constraints: fc.uniqueArray(constraint, { maxLength: 2 }),
  });
  const broken = {
    UNIQUE: (counts) => counts.some((n) => n > 1),
    CLUSTER: (counts) => counts.length > 1,
    GROUP_BY: (counts) => Math.max(...counts) - Math.min(...counts) > 1,
    MAX_PER: (counts) => counts.some((n) => n > 3),
    LIKE: (_, values) => values.includes('r3'),
    UNLIKE: (_, values) => values.includes('r1'),
    IS: (_, values) => values.some((value) => value !== 'r2'),
  };
  holds(
    fc.property(fc.array(agent, { maxLength: 8 }), job, (agents, spec) => {
      const offered = agents.map(({ cpus, reserved, ports, rack }, index) =>
        offer(`a${index}`, `cpus:${cpus / 10};cpus(web):${reserved / 10};mem:1000;ports:[100-${100 + ports}]`, {
          rack,
        }),
      );
      const { placed, why } = placing(spec, offered);
      assert.ok(placed.length === spec.instances || agents.length === 0 || why);
      for (const { hostname, resources } of offered) {
        const shares = placed.filter(({ slot }) => slot.hostname === hostname).map(({ share }) => share);
        assert.ok(
          containsResources(
            resources,
            shares.flatMap((share) => [...share.main, ...(share.executor ?? [])]),
          ),
        );
        const ports = shares.flatMap((share) => share.ports);
        assert.equal(new Set(ports).size, shares.length * spec.ports.length);
      }
      for (const { field, operator } of spec.constraints.map(parseConstraint)) {
        const values = placed.map(({ slot }) => (field === 'rack' ? slot.attributes?.[0].text.value : slot.hostname));
        const counts = [...new Set(values)].map((value) => values.filter((other) => other === value).length);
        assert.ok(operator === 'UNLIKE' || !values.includes(undefined));
        assert.ok(!broken[operator](counts, values), operator);
      }
    }),
    1000,
  );
});
