// What an operator does to agents, and what the cluster then wants back.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { localOnly, useCli } from '../support/cli.js';

const cli = useCli();

const agentIs = (host, wanted) => cli.row('agents', ({ hostname, state }) => hostname === host && state === wanted);
const scheduled = async () => (await cli.json('maintenance list --sort host')).map((row) => row.hostname);

async function start(job) {
  await cli.ok('submit', [cli.file('job.json', { cmd: 'sleep 600', ...job })]);
  return cli.row('tasks', (task) => task.job === job.id && task.state === 'TASK_RUNNING');
}

const replacementOf = (old) =>
  cli.row('tasks', (task) => task.job === old.job && task.hostname !== old.hostname && task.state === 'TASK_RUNNING');

test('a deactivated agent is not offered until it is reactivated', localOnly, async () => {
  await cli.fails(2, /--yes/, 'agent deactivate a1');
  await cli.ok('agent deactivate a1 a2 --yes');
  await agentIs('a2', 'deactivated');
  assert.equal((await cli.json('run -- true')).hostname, 'a3');
  assert.equal((await cli.json('agent reactivate --filter state:deactivated --yes')).agent_ids.length, 2);
  await agentIs('a1', 'active');
  await cli.fails(3, /rack:r9/, 'agent drain --filter rack:r9 --yes');
});

test('a drain names the tasks at stake, takes them strictly, and costs a job no retry', localOnly, async () => {
  const old = await start({ id: 'drained', retries: 0 });
  await cli.as('other').ok(`accept ${old.hostname} --name bystander -- sleep 600`);
  await cli.row('tasks -A', (task) => task.name === 'bystander');
  assert.match(await cli.ok(`agent drain ${old.hostname} --dry-run`), /other.*bystander/);
  await agentIs(old.hostname, 'active');

  await cli.ok(`agent drain ${old.hostname} --max-grace 1s --wait --yes`);
  assert.equal((await cli.json(`agents --filter host:${old.hostname}`))[0].state, 'drained');
  const preemption = await cli.row('preemptions --all', ({ task_ids }) => task_ids.includes(old.id));
  assert.deepEqual([preemption.kind, preemption.agent_id], ['strict', old.agent_id]);
  await replacementOf(old);
  assert.equal((await cli.json('cancel drained')).failed, 0);
  await cli.ok(`agent reactivate ${old.hostname} --yes`);
});

test("scheduling one agent keeps the others' windows, and such an agent cannot be drained", localOnly, async () => {
  await cli.ok('maintenance schedule a1 --in 2h --for 30m --yes');
  await cli.ok('maintenance schedule --filter rack:r2 --in 3h --for 1h --yes');
  await cli.ok('maintenance schedule a3 --in 3h --for 1h --dry-run');
  const [first, ...rest] = await cli.json('maintenance list --sort host');
  assert.equal(rest.length, 1);
  assert.equal(Date.parse(first.ends_at) - Date.parse(first.starts_at), 30 * 60_000);
  await cli.fails(1, /maintenance cancel/, 'agent drain a1 --yes');
  await cli.ok('maintenance cancel a1 --yes');
  assert.deepEqual(await scheduled(), ['a2']);
  await cli.ok('maintenance cancel a2 --yes');
  assert.deepEqual(await scheduled(), []);
});

test('a negotiable preemption is declined, then accepted: the replacement runs first', localOnly, async () => {
  const old = await start({ id: 'asked', cpus: 1 });
  await cli.ok(`maintenance schedule ${old.hostname} --in 10m --for 1h --yes`);
  const preemption = await cli.row('preemptions', ({ kind }) => kind === 'negotiable');
  assert.deepEqual([preemption.task_ids, preemption.resources.cpus, preemption.answer], [[old.id], 1, null]);
  assert.ok(Math.abs(Date.parse(preemption.deadline) - Date.now() - 600_000) < 120_000);
  const { preemptions, seq } = await cli.json('status');
  assert.ok(preemptions.some(({ id }) => id === preemption.id));

  assert.equal((await cli.json(`preemptions decline ${preemption.id}`)).answer, 'declined');
  assert.equal(await cli.ok('tasks -q'), old.id);
  await cli.ok(`preemptions accept ${old.hostname}`);
  assert.equal(await cli.ok(`wait ${old.id}`), 'TASK_KILLED');
  const fresh = await replacementOf(old);
  const updates = await cli.jsonLines(`events --since ${seq} --type task_update`);
  assert.ok(
    updates.findIndex(({ id, state }) => id === fresh.id && state === 'TASK_RUNNING') <
      updates.findIndex(({ id, state }) => id === old.id && /KILL/.test(state)),
  );
  assert.ok((await cli.jsonLines('events --type preemption')).some(({ id }) => id === preemption.id));
  await cli.ok('cancel asked');
  await cli.ok(`maintenance cancel ${old.hostname} --yes`);
});

test("a job's onPreemption answers for it", localOnly, async () => {
  const mover = await start({ id: 'mover', onPreemption: 'move' });
  await cli.ok(`maintenance schedule ${mover.hostname} --in 10m --yes`);
  await replacementOf(mover);
  await cli.ok(`wait ${mover.id}`);
  await cli.ok('cancel mover');

  const stayer = await start({ id: 'stayer', onPreemption: 'stay' });
  assert.notEqual(stayer.hostname, mover.hostname, 'placement avoids maintenance that is near');
  await cli.ok(`maintenance schedule ${stayer.hostname} --in 10m --yes`);
  await cli.row('preemptions', ({ task_ids, answer }) => task_ids.includes(stayer.id) && answer === 'declined');
  assert.equal(await cli.ok('tasks -q'), stayer.id);
  await cli.ok('cancel stayer');
  await cli.ok(`maintenance cancel ${mover.hostname} ${stayer.hostname} --yes`);
});

test('reserved resources are offered by role, and a task is cut from both parts', localOnly, async () => {
  const web = cli.as('web');
  await web.ok('start --role web');
  await cli.ok('reserve a1 cpus:3;mem:512 --role web');
  await cli.fails(125, /1 agent is reserved for the role web/, 'run --host a1 --cpus 2 --give-up 6s -- true');
  assert.equal((await web.json('run --host a1 --cpus 3.5 -- true')).resources.cpus, 3.5);
  await cli.fails(1, /cpus|resources/i, 'reserve a1 cpus:2 --role web');
  await cli.ok('unreserve a1 cpus:3;mem:512 --role web');
  await cli.ok('run --host a1 --cpus 2 -- true');
});

test('a volume keeps its data from one task to the next, until it is destroyed', localOnly, async () => {
  const web = cli.as('web');
  await web.ok('volume create a2 notes --size 64M');
  const volume = await web.row('volume list', ({ id }) => id === 'notes');
  assert.deepEqual([volume.hostname, volume.role, volume.size], ['a2', 'web', 64]);
  await web.ok('run --volume notes:data -c', ['echo kept > data/note']);
  assert.equal(await web.ok('run --volume notes:again -- cat again/note'), 'kept');
  await web.fails(2, /--yes/, 'volume destroy notes');
  await web.ok('volume destroy notes --yes');
  assert.deepEqual(await web.json('volume list'), []);
});

test('call reaches the three APIs, and asks before it changes anything', localOnly, async () => {
  assert.equal((await cli.json('call operator GET_AGENTS')).get_agents.agents.length, 3);
  cli.file('call.json', { type: 'GET_HEALTH' });
  assert.equal((await cli.json('call agent --agent a1 @call.json')).get_health.healthy, true);
  await cli.fails(2, /--yes/, 'call scheduler REVIVE');
  await cli.ok('call scheduler REVIVE --yes');
});

test('a machine goes down and comes up', localOnly, async () => {
  await cli.ok('accept a1 --name caught -- sleep 600');
  await cli.fails(1, /schedule/, 'maintenance down a1 --yes');
  await cli.ok('maintenance schedule a1 --in 0 --for 1h --yes');
  await cli.ok('maintenance down a1 --yes');
  await cli.ok('wait caught');
  await cli.row('preemptions --all', ({ kind, task_names }) => kind === 'strict' && task_names.includes('caught'));
  await cli.row('maintenance list', ({ hostname, state }) => hostname === 'a1' && state === 'down');
  await cli.ok('maintenance up a1 --yes');
  assert.deepEqual(await scheduled(), []);
});

test('a lost agent is marked gone, which ends its tasks', localOnly, async () => {
  await cli.ok('accept a3 --name left-behind -- sleep 600');
  await cli.ok('local lose a3');
  await agentIs('a3', 'unreachable');
  assert.match(await cli.fails(2, /--yes/, 'agent gone a3'), /left-behind/);
  await cli.ok('agent gone a3 --yes');
  assert.equal(await cli.ok('wait left-behind'), 'TASK_GONE_BY_OPERATOR');
  await agentIs('a3', 'gone');
});
