// What an operator does first, from a script.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { localOnly, useCli } from '../support/cli.js';

const cli = useCli();

test('sees offers, accepts one, talks to the task, kills it and declines another', async () => {
  const [offer] = await cli.json('offers');
  assert.ok(offer.resources.cpus > 0 && offer.resources.mem > 0);
  assert.ok(Date.parse(offer.expires_at) > Date.now());
  for (const field of ['id', 'agent_id', 'hostname', 'role']) assert.equal(typeof offer[field], 'string', field);

  const id = await cli.ok(`accept ${offer.id} -i --name echo -- cat`);
  const [task, ...others] = await cli.json('tasks');
  assert.deepEqual(others, []);
  assert.deepEqual(
    [task.id, task.name, task.state, task.agent_id, task.hostname, task.resources, task.exit_code],
    [id, 'echo', 'TASK_RUNNING', offer.agent_id, offer.hostname, { cpus: 0.1, mem: 64 }, null],
  );

  assert.equal(await cli.ok('message echo hello --reply'), 'hello');

  await cli.ok('kill echo');
  assert.deepEqual(await cli.json('tasks'), []);
  assert.equal((await cli.json('tasks --all'))[0].state, 'TASK_KILLED');
  await cli.ok('kill echo');

  const [another] = await cli.json('offers');
  assert.equal(await cli.ok(`decline ${another.id} -q`), another.id);
  assert.ok(!(await cli.ok('offers -q')).split('\n').includes(another.id));

  const events = await cli.jsonLines('events');
  const types = new Set(events.map((event) => event.type));
  for (const type of ['connected', 'offer', 'task_update', 'message']) assert.ok(types.has(type), type);
  assert.ok(events.every(({ seq }, at) => at === 0 || seq > events[at - 1].seq));
});

test('sees an agent get lost with its task, and come back', localOnly, async () => {
  const id = await cli.ok('accept a2 --name stranded -- sleep 600');
  const following = cli.spawn('events --follow --json --type agent_lost agent_back');

  await cli.ok('local lose a2');
  const lost = JSON.parse(await following.prints(/.*"agent_lost".*\n/));
  assert.deepEqual([lost.hostname, lost.task_ids], ['a2', [id]]);
  assert.equal(await cli.ok('wait stranded --state unreachable'), 'TASK_UNREACHABLE');
  const agent = await cli.row('agents', ({ state }) => state === 'unreachable');
  assert.equal(agent.hostname, 'a2');
  assert.ok(Date.parse(agent.lost_at) <= Date.now());
  const [loss] = await cli.json('losses');
  assert.deepEqual([loss.agents[0].hostname, loss.tasks.map((task) => task.id), loss.returned_at], ['a2', [id], null]);

  await cli.ok('local restore a2');
  await following.prints(/"agent_back"/);
  await cli.ok('wait stranded --state running');
  await cli.row('losses', ({ state, returned_at }) => state === 'back' && returned_at);
  assert.equal((await following.stop('SIGINT')).code, 130);
  await cli.ok('kill stranded');
});

test('a kill of an unreachable task is no success, and takes effect when its agent returns', localOnly, async () => {
  await cli.ok('accept a3 --name doomed -- sleep 600');
  await cli.ok('local lose a3');
  await cli.ok('wait doomed --state unreachable');
  await cli.fails(1, /unreachable/, 'kill doomed');
  assert.equal((await cli.json('tasks --filter doomed'))[0].kill_pending, true);
  await cli.ok('local restore a3');
  assert.equal(await cli.ok('wait doomed'), 'TASK_KILLED');
});

test("inspect gives Mesos's own JSON, or the task with its history", async () => {
  const id = await cli.ok('run --detach --name looked-at --label team=red -- sleep 600');
  await cli.ok(`wait ${id} --state running`);
  const json = await cli.json('inspect looked-at');
  assert.equal(json.task_id.value, id);
  assert.ok(json.labels.labels.some(({ key, value }) => key === 'team' && value === 'red'));
  assert.match(await cli.ok(`inspect ${id.slice(-6)}`), /^state\tTASK_RUNNING$[^]*^history\t.* running/m);
  assert.equal((await cli.json(`inspect ${json.agent_id.value}`)).agent_info.id.value, json.agent_id.value);
  await cli.ok('kill looked-at');
});

test('wait tells a state that was reached from one that never will be', async () => {
  await cli.ok('run --detach --name quitter -c', ['exit 3']);
  const task = await cli.json('wait quitter');
  assert.deepEqual([task.state, task.exit_code], ['TASK_FAILED', 3]);
  const { code, stderr } = await cli.run('wait quitter --state TASK_FINISHED');
  assert.equal(code, 1);
  assert.match(stderr, /ended as failed, not finished/);

  await cli.ok('run --detach --name patient -- sleep 600');
  await cli.fails(124, /Timed out after 300ms/, 'wait patient --timeout 300ms');
  await cli.ok('kill patient');
});

test('status --since gives what changed after an event', async () => {
  const before = await cli.json('status');
  assert.equal(before.connected, true);
  assert.ok(before.agents > 0 && before.framework_id && before.pid && before.master);
  const { id } = await cli.json('run -- true');
  const after = await cli.json(`status --since ${before.seq}`);
  assert.deepEqual([after.launched.map((task) => task.id), after.completed.map((task) => task.id)], [[id], [id]]);
  assert.deepEqual([after.agents_changed, after.preemptions], [[], []]);
  assert.deepEqual((await cli.json(`status --since ${after.seq}`)).completed, []);
  await cli.fails(2, /999999/, 'status --since 999999');
});

test('suppress stops the offers until revive', async () => {
  await cli.ok('offers');
  await cli.ok('suppress');
  await cli.ok('decline --all --yes');
  const paused = await cli.json('status');
  assert.deepEqual([paused.paused, paused.offers], [true, 0]);
  await cli.ok('revive');
  await cli.row('offers', (offer) => offer.id);
});

test('reconcile changes nothing that is right', async () => {
  await cli.ok('run --detach --name steady -- sleep 600');
  await cli.ok('wait steady --state running');
  const states = async () => (await cli.json('tasks --all')).map(({ id, state }) => [id, state]);
  const before = await states();
  assert.equal((await cli.json('reconcile')).tasks, 1);
  assert.deepEqual(await states(), before);
  await cli.ok('kill steady');
});
