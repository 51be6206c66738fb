import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { localOnly, useCli } from '../support/cli.js';
import { isAlive, waitFor } from '../support/wait.js';

const cli = useCli();

const check = (command) => ({ protocol: 'COMMAND', command, delaySeconds: 0, intervalSeconds: 0.2 });
const service = (id, more) => ({ id, restart: 'always', cmd: 'exec sleep 600', healthCheck: check('true'), ...more });
const submit = (job, options = []) => ['submit', [cli.file(`${job.id ?? job[0].id}.json`, job)], options];
const tasksOf = (job, options = []) => cli.json(`tasks --filter job:${job}`, options);
const idsOf = async (job) => (await tasksOf(job)).map(({ id }) => id).sort();
const jobRow = (name, passes = () => true) => cli.row('jobs', (job) => job.name === name && passes(job));

void describe('services', { concurrency: 3 }, () => {
  test('a task that is killed comes back, and is counted', async () => {
    const [job] = await cli.json(...submit(service('up', { instances: 2 }), '--wait'));
    assert.deepEqual([job.state, job.service, job.healthy, job.restarts], ['running', true, 2, 0]);
    assert.match((await cli.succeeds('kill up-1')).stderr, /started again: 'mesos-ts cancel' stops up/);
    const back = await cli.json('wait up --state healthy');
    assert.deepEqual([back.healthy, back.restarts], [2, 1]);
    assert.equal((await cli.json('wait up-1 --state healthy')).attempt, 2);
    await cli.fails(1, /is a service.*restart up/, 'retry up');
    await cli.ok('cancel up');
    assert.match((await cli.run('wait up')).stderr, /Job up was cancelled/);
  });

  test('a crash loop is shown as one, ends --wait with the stderr, and a mended file ends it', async () => {
    const broken = service('loop', {
      cmd: 'echo no database >&2; exit 3',
      healthCheck: check('false'),
      backoffSeconds: 0.2,
    });
    const stderr = await cli.fails(
      1,
      /loop is in a crash loop, after \d restarts.*status 3/,
      ...submit(broken, '--wait'),
    );
    assert.match(stderr, /^ {2}no database$/m);
    const job = await jobRow('loop');
    assert.deepEqual([job.state, job.restarts >= 3, job.ended], ['crash_loop', true, false]);
    assert.equal((await cli.json(...submit(service('loop'), ['--replace', '--wait'])))[0].state, 'running');
    await cli.ok('cancel loop');
  });

  test('a rollout that fails leaves the old tasks, and the old file goes back without touching them', async () => {
    const good = service('web', { instances: 2 });
    await cli.ok(...submit(good, '--wait'));
    const before = await idsOf('web');
    const bad = { ...good, cmd: 'echo bad config >&2; exit 1', healthCheck: check('false') };
    await cli.fails(2, /--replace/, ...submit(bad));
    const stderr = await cli.fails(1, /rollout of web has stopped.*status 1/, ...submit(bad, ['--replace', '--wait']));
    assert.match(stderr, /^ {2}bad config$/m);
    assert.match((await jobRow('web')).waiting_for, /^The rollout has stopped/);
    await cli.fails(1, /rollout of web has stopped/, ...submit(bad, '--wait'));
    await cli.fails(1, /rollout of web has stopped/, 'retry web --wait');

    const [job] = await cli.json(...submit(good, '--wait'));
    assert.deepEqual([job.failure, job.healthy, await idsOf('web')], [null, 2, before]);
    await cli.ok(...submit({ ...good, instances: 3 }, ['--replace', '--wait']));
    assert.equal((await idsOf('web')).filter((id) => before.includes(id)).length, 2, 'a new size replaces no task');

    assert.equal((await cli.json('restart web --dry-run')).tasks.length, 3);
    await cli.ok('restart web --wait');
    const after = await idsOf('web');
    assert.deepEqual([after.length, after.filter((id) => before.includes(id))], [3, []]);
    assert.equal((await tasksOf('web', '--all')).find(({ id }) => id === before[0]).cause, 'replaced');
    await cli.ok('cancel web');
  });

  test('a service is not killed for a --service that was forgotten', async () => {
    const app = { id: '/kept', cmd: 'exec sleep 600', cpus: 0.1, mem: 32, healthCheck: check('true') };
    await cli.ok('submit --service --wait', [cli.file('kept.json', app)]);
    const before = await idsOf('kept');
    for (const flags of ['', '--replace', '--replace --dry-run'])
      await cli.fails(2, /kept runs as a service.*Add --service/, `submit ${flags}`.trim(), [`${cli.home}/kept.json`]);
    assert.deepEqual(await idsOf('kept'), before);
    await cli.ok('cancel kept');
  });

  test('a rollout goes on after the daemon is killed', async () => {
    const own = cli.as('killed');
    const gate = `${cli.home}/gate`;
    const first = service('api', { instances: 2, upgradeStrategy: { maximumOverCapacity: 0 } });
    await own.ok(...submit(first, '--wait'));
    await own.ok(
      ...submit(
        { ...first, mem: 32, healthCheck: { ...check(`test -e ${gate}`), gracePeriodSeconds: 600 } },
        '--replace',
      ),
    );
    await own.row('jobs', (job) => job.state === 'rolling' && /waits for api-0 to be healthy/.test(job.waiting_for));
    assert.equal((await own.json('tasks')).length, 3);
    process.kill((await own.json('status')).pid, 'SIGKILL');
    cli.file('gate', '');
    await own.ok('wait api --state healthy');
    assert.deepEqual(
      (await own.json('tasks')).map(({ resources }) => resources.mem),
      [32, 32],
    );
    await own.ok('cancel api');
  });

  test('no old task goes for a new one that was healthy and died while no daemon ran', async () => {
    const own = cli.as('absent');
    const [gate, seen] = [`${cli.home}/absent-gate`, `${cli.home}/absent-seen`];
    await own.ok(...submit(service('brief'), '--wait'));
    const [old] = await own.json('tasks');
    const healthCheck = { ...check(`test -e ${gate} && echo >> ${seen}`), gracePeriodSeconds: 600 };
    const cmd = `until test "$(cat ${seen} | wc -l)" -ge 2; do sleep 0.1; done; exit 1`;
    await own.ok(...submit(service('brief', { cmd: `echo $$ > ${gate}.pid; ${cmd}`, healthCheck }), '--replace'));
    await own.row('tasks', ({ attempt, state }) => attempt === 2 && state === 'TASK_RUNNING');
    const pid = await waitFor('its process id', () => Number(readFileSync(`${gate}.pid`, 'utf8')));
    process.kill((await own.json('status')).pid, 'SIGKILL');
    cli.file('absent-gate', '');
    await waitFor('the new task to die', () => !isAlive(pid));

    assert.match((await own.run('wait brief --state healthy')).stderr, /rollout of brief has stopped/);
    assert.deepEqual(
      (await own.json('tasks')).map(({ id, state }) => [id, state]),
      [[old.id, 'TASK_RUNNING']],
    );
    await own.ok('cancel brief');
  });

  test(
    'where new tasks cannot start beside the old, the rollout waits until the setting lets one go first',
    localOnly,
    async () => {
      const full = service('full', { instances: 3, constraints: [['hostname', 'UNIQUE']] });
      await cli.ok(...submit(full, '--wait'));
      const before = await idsOf('full');
      await cli.ok(...submit({ ...full, mem: 32 }, '--replace'));
      await jobRow('full', (job) => /cannot start beside.*minimumHealthCapacity 1/.test(job.waiting_for));
      assert.deepEqual(await idsOf('full'), before);
      await cli.ok(
        ...submit({ ...full, mem: 32, upgradeStrategy: { minimumHealthCapacity: 0.3 } }, ['--replace', '--wait']),
      );
      assert.deepEqual(
        (await tasksOf('full')).map(({ hostname, resources }) => `${hostname} ${resources.mem}`).sort(),
        ['a1 32', 'a2 32', 'a3 32'],
      );
      await cli.ok('cancel full');
    },
  );
});

void describe('batch work', { concurrency: 3 }, () => {
  test('retry runs only the failed instances, and then a job that waited for them starts', async () => {
    const log = cli.file('runs', '');
    const jobs = [
      { id: 'report', cmd: `echo report >> ${log}`, after: ['shards'] },
      {
        id: 'shards',
        instances: 3,
        cmd: `echo $MESOS_TS_INDEX >> ${log}; test $MESOS_TS_INDEX = 0 -o -e ${log}.mended`,
      },
    ];
    await cli.fails(1, /report cannot start.*shards, which has failed.*Job shards failed/, ...submit(jobs, '--wait'));
    assert.match((await jobRow('report')).waiting_for, /after shards, which has failed; 'mesos-ts retry shards'/);
    const waited = await cli.run('wait shards');
    assert.deepEqual([waited.code, waited.stdout], [1, 'failed\n']);
    await cli.ok('wait shards --state failed');
    await cli.fails(2, /is a job, so --state/, 'wait shards --state staging');
    await cli.fails(1, /shards-0 has finished/, 'retry shards 0 1');
    await cli.fails(3, /no 7/, 'retry shards 7');

    cli.file('runs.mended', '');
    await cli.fails(1, /shards failed: shards-2 failed/, 'retry shards 1 --wait');
    await cli.ok('retry shards');
    assert.equal(await cli.ok('wait report'), 'finished');
    assert.deepEqual(readFileSync(log, 'utf8').trim().split('\n').sort(), ['0', '1', '1', '2', '2', 'report']);
    assert.equal((await jobRow('shards')).failure, null);
    assert.match((await cli.succeeds('retry shards')).stderr, /no failed instance/);
    assert.match(
      await cli.ok('inspect shards'),
      /shards-1 {2}finished\n.*attempt 1 .*on \S+ failed with exit code 1\n.*attempt 2 .* finished/,
    );
  });

  test('a cycle or an unknown name is refused, and nothing of the file is submitted', async () => {
    const job = (id, ...after) => ({ id, cmd: 'true', after });
    await cli.fails(
      2,
      /lone.json:1: after of hen makes .* cycle: hen after egg after hen/,
      ...submit([job('lone'), job('hen', 'egg'), job('egg', 'hen')]),
    );
    await cli.fails(2, /lone.json:1: after of hen names 'nobody'/, ...submit([job('lone'), job('hen', 'nobody')]));
    await cli.fails(2, /maxParallel/, ...submit([job('lone'), service('capped', { maxParallel: 1 })]));
    await cli.fails(3, /no task 'lone', nor such a job/, 'wait lone');
  });

  test('maxParallel holds, and a job starts once a service is up', async () => {
    const lock = `${cli.home}/lock`;
    const cmd = `test -e ${lock}.up && mkdir ${lock} && sleep 0.2 && rmdir ${lock}`;
    const store = service('store', {
      cmd: `sleep 1; touch ${lock}.up; exec sleep 600`,
      healthCheck: check(`test -e ${lock}.up`),
    });
    await cli.ok(...submit([{ id: 'serial', instances: 4, maxParallel: 1, cmd, after: ['store'] }, store], '--wait'));
    await cli.ok('cancel store');
  });

  test('an attempt that runs too long has the cause timeout, and uses a retry', async () => {
    const job = { id: 'slow', cmd: 'sleep 600', timeoutSeconds: 0.5, retries: 1 };
    await cli.fails(1, /slow-0 ran past its time limit/, ...submit(job, '--wait'));
    assert.deepEqual(
      (await tasksOf('slow', '--all')).map(({ cause }) => cause),
      ['timeout', 'timeout'],
    );
  });

  test('a retry goes to an agent on which the instance has not failed', localOnly, async () => {
    await cli.ok(...submit({ id: 'picky', cmd: 'test "$HOST" = a3', retries: 2, instances: 3 }, '--wait'));
  });

  test('restart starts a batch job over, at the size that it has', async () => {
    await cli.ok(...submit({ id: 'again', cmd: 'true' }));
    await cli.ok('scale again 2');
    await cli.ok('wait again');
    assert.equal((await cli.json('restart again --wait')).finished, 2);
    assert.equal((await tasksOf('again', '--all')).length, 4);
  });

  test('a name that fits a task and a job means the task, unless --kind says otherwise', async () => {
    await cli.ok(...submit({ id: 'twin', cmd: 'true' }));
    await cli.ok('run --detach --name twin -- true');
    assert.deepEqual([await cli.ok('wait twin'), await cli.ok('wait twin --kind job')], ['TASK_FINISHED', 'finished']);
  });
});
