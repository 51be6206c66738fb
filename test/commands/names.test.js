// What a name means, and what it must never mean.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startWorld } from '../daemon/world.js';
import { localOnly, useCli } from '../support/cli.js';

const cli = useCli();
const other = cli.as('other');

async function start(client, name, options = []) {
  const id = await client.ok(`run -d --name ${name}`, options, '-- cat');
  const task = await client.json(`wait ${id} --state running`);
  return { ...task, exact: `${task.framework_id}/${id}`, executor: `${task.framework_id}/${task.agent_id}/${id}` };
}
const stateOf = async (client, { id }) => (await client.json(`tasks --all --filter id:${id}`))[0].state;

test('an exact name means that task or nothing', async () => {
  const theirs = await start(other, 'web', '-i');
  // Our task's name is the other's id.
  const ours = await start(cli, theirs.id, '-i');
  await cli.row('tasks -A', (task) => task.id === theirs.id);
  assert.equal(await cli.ok(`inspect -q ${theirs.exact}`), theirs.id);
  await cli.fails(1, /task of other/, `kill ${theirs.exact}`);
  await cli.fails(1, /task of other/, `message ${theirs.exact} hello`);
  for (const line of ['kill', 'inspect', 'logs', 'wait', 'shutdown'])
    await cli.fails(3, /There is no/, `${line} ${ours.framework_id}/${theirs.id}`);
  await cli.fails(3, /There is no/, `kill ${ours.exact.replace(ours.id, ours.id.slice(-8))}`);

  for (const name of [theirs.executor, theirs.id]) await cli.fails(1, /executor of other/, `shutdown ${name}`);
  await cli.fails(1, /executor of other/, `message --executor ${theirs.executor} hello`);
  await cli.fails(3, /no executor/, `shutdown ${ours.framework_id}/${theirs.agent_id}/${theirs.id}`);
  assert.equal(await cli.ok(`inspect -q ${theirs.executor}`), theirs.id);

  assert.equal(await cli.ok(`message ${ours.exact} hello --reply`), 'hello');
  assert.equal(await cli.ok(`message --executor ${ours.executor} again --reply`), 'again');
  await cli.ok(`shutdown ${ours.executor}`);
  assert.equal(await stateOf(other, theirs), 'TASK_RUNNING');
  await other.ok(`kill ${theirs.exact}`);
  assert.equal(await stateOf(other, theirs), 'TASK_KILLED');
});

test('an exact name still finds a task of our removed framework', async () => {
  const early = cli.as('early');
  const task = await early.json('run -- echo kept');
  await early.ok('stop');
  await early.ok('start');
  assert.match((await early.succeeds(`kill ${task.framework_id}/${task.id}`)).stderr, /already ended/);
  assert.equal(await early.ok(`logs ${task.framework_id}/${task.id}`), 'kept');
});

test('exact names work when the operator API is closed', async (t) => {
  const { cli: closed } = await startWorld(t, { operatorApi: false });
  const [first, second] = [await start(closed, 'first', '-i'), await start(closed, 'second', '-i')];
  assert.equal(await closed.ok(`message ${first.exact} hello --reply`), 'hello');
  await closed.fails(3, /There is no task/, `kill ${first.framework_id}/first`);
  await closed.ok(`kill ${first.exact}`);
  await closed.ok(`shutdown ${second.executor}`);
  assert.deepEqual(await closed.json('tasks'), []);
});

test('a short end of an id is enough to read, and not to change', async () => {
  const short = cli.as('short');
  const task = await start(short, 'payments-111', '-i');
  const end = task.id.slice(-5);
  assert.equal(await short.ok(`inspect -q --kind task ${end}`), task.id);
  for (const line of [
    `kill ${end}`,
    `kill ${end} --dry-run`,
    `message ${end} hello`,
    `shutdown ${end}`,
    `exec ${end} -- true`,
  ])
    await short.fails(3, /payments-111.*at least 6 characters/, line);
  await short.ok(`kill ${task.id.slice(-6)}`);
});

test('S1 names an agent for a drain, and 1 does not', localOnly, async () => {
  await cli.fails(3, /-S1 .*at least 6 characters/, 'agent drain 1 --yes');
  await cli.ok('agent drain S1 --dry-run');
});

test('for reading, a name means its latest attempt', async () => {
  await cli.run('submit --wait', [
    cli.file('crashy.json', { id: 'crashy', cmd: 'echo $MESOS_SANDBOX; exit 3', retries: 1 }),
  ]);
  const [latest, first] = await cli.json('tasks --all --filter job:crashy');
  assert.ok(first.created_at < latest.created_at);
  assert.ok((await cli.ok('logs crashy-0')).includes(latest.id));
  for (const line of ['inspect', 'wait']) assert.equal(await cli.ok(`${line} -q crashy-0`), latest.id);
  await cli.ok('ls crashy-0');
  await cli.row('tasks -A --all', (task) => task.id === latest.id && task.ended);
  assert.equal(await other.ok('inspect -q crashy-0'), latest.id);
});

test('live tasks of one name, and tasks of different frameworks, stay ambiguous', async () => {
  for (const _ of [1, 2]) await start(cli, 'twin', '-i');
  await cli.fails(3, /could be any of these/, 'logs twin');
  for (const client of [cli, other]) await client.ok('run --name shared -- true');
  await cli.as('third').fails(3, /could be any of these/, 'logs shared');
});
