import assert from 'node:assert/strict';
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { input } from '../job/read.js';
import { localOnly, scratchCli, useCli } from '../support/cli.js';
import { waitFor } from '../support/wait.js';

const cli = useCli();

const submit = (name, options = '--wait') => cli.succeeds('submit', [input(name)], options);
const tasksOf = (job) => cli.json(`tasks --all --filter job:${job}`);

void describe("other schedulers' files", { concurrency: 3 }, () => {
  test("a Marathon app gets Marathon's variables, and a notice names --service", async () => {
    assert.match((await submit('marathon-env.json')).stderr, /^Marathon would keep shop_env up.*--service/);
    const [{ id }] = await tasksOf('shop_env');
    assert.match(await cli.ok('logs shop_env-0'), new RegExp(`^${id}\\|/shop/env\\|96\\.0\\|red\\|\\d+$`));
    assert.match((await submit('marathon-env.json')).stderr, /shop_env is unchanged/);
  });

  test('a pod runs as task groups', async () => {
    await submit('pod.json');
    const names = (await tasksOf('shop_pair')).map(({ name }) => name).sort();
    assert.deepEqual(names, ['shop_pair-0', 'shop_pair-0-helper', 'shop_pair-1', 'shop_pair-1-helper']);
    assert.match(await cli.ok('logs shop_pair-1'), /^hello on \d+$/);
    assert.equal(await cli.ok('logs shop_pair-1-helper'), 'helping');
  });

  test("a pod's containers outlast the first, and one that then fails makes the job fail", async () => {
    const container = (name, shell) => ({ name, resources: { cpus: 0.1, mem: 32 }, exec: { command: { shell } } });
    const gate = join(cli.home, 'pod-gate');
    const late = container('late', `until test -e ${gate}; do sleep 0.1; done; exit 3`);
    await cli.ok('submit', [cli.file('two.json', { id: '/two', containers: [container('early', 'true'), late] })]);
    await cli.row('jobs', ({ name, finished, ended }) => name === 'two' && finished === 1 && !ended);
    cli.file('pod-gate', '');
    const { code, stderr } = await cli.run('wait two --kind job');
    assert.equal(code, 1);
    assert.match(stderr, /two-0-late failed.*status 3/);
  });

  test('a task that its health check kills says so', async () => {
    await cli.fails(1, /sickly-0 failed its health check twice/, 'submit --wait', [input('unhealthy.yaml')]);
    assert.equal((await tasksOf('sickly'))[0].cause, 'health_check');
  });

  for (const [executor, id, more] of [
    ["Mesos's executor", 'gentle', ''],
    ['the built-in executor', 'gentler', 'input: x\n'],
  ]) {
    test(`a program below a shell has its grace period under ${executor}`, async () => {
      const text = readFileSync(input('grace-shell.yaml'), 'utf8').replace('id: gentle', `id: ${id}`) + more;
      await cli.ok('submit', [cli.file(`${id}.yaml`, text)]);
      await waitFor('its trap to be set', async () => (await cli.run(`logs ${id}-0`)).stdout.includes('ready'));
      await cli.ok(`kill ${id}-0`);
      assert.equal(await cli.ok(`logs ${id}-0`), 'ready\nflushed');
    });
  }

  for (const [file, job, host, output] of [
    ['metronome.json', 'reports.nightly', 'a2', 'report for monday'],
    ['chronos.json', 'tidy-up', 'a3', 'tidying spool'],
  ]) {
    test(`${file} runs once, and a warning says that its schedule is not acted on`, localOnly, async () => {
      assert.match((await submit(file)).stderr, /^Warning: .* schedules? is not acted on.* cron or a systemd timer/);
      assert.deepEqual(
        [(await tasksOf(job)).map(({ hostname }) => hostname), await cli.ok(`logs ${job}-0`)],
        [[host], output],
      );
    });
  }

  test('a task is ended at its timeout under every executor', async () => {
    const runners = [{}, { input: 'x' }, { sidecars: [{ name: 'side', cmd: 'sleep 60' }] }];
    const jobs = runners.map((runner, at) => ({ id: `slow${at}`, cmd: 'sleep 60', timeoutSeconds: 0.5, ...runner }));
    await cli.fails(1, /slow0.*slow1.*slow2/, 'submit --wait', [cli.file('slow.json', jobs)]);
    for (const { id } of jobs)
      assert.ok(
        (await tasksOf(id)).some(({ cause }) => cause === 'timeout'),
        id,
      );
  });

  test('nothing of a file with an error is submitted', async () => {
    const file = cli.file('half.yaml', 'id: good\ncmd: "true"\n---\nid: bad-${N}\ncmd: "true"\n');
    await cli.fails(2, /half.yaml:4: id has '\$\{N\}'/, 'submit', [file]);
    assert.ok(!(await cli.json('jobs')).some(({ name }) => name === 'good'));
  });

  test('convert needs no cluster, and its output can be piped on', async (t) => {
    const alone = scratchCli();
    t.after(() => alone.close());
    const { stdout } = await alone.succeeds('convert --service --set TAG=1.4', [input('dollar-template.json')]);
    const again = JSON.parse((await alone.feed(stdout, 'convert - --json')).stdout);
    assert.deepEqual([again.container.image, again.restart], ['example/api:1.4', 'always']);
    await alone.fails(2, /--format/, 'convert --format nomad', [input('pod.json')]);

    copyFileSync(input('config-nbsp.yaml'), join(alone.home, 'config.yaml'));
    await alone.fails(2, /Line 3 is indented with no-break spaces/, 'context list');
    alone.file('config.yaml', '');
  });

  test(
    'acceptedResourceRoles is a warning for a role that is not ours, and holds for one that is',
    localOnly,
    async () => {
      const edge = cli.as('edge');
      assert.match(
        (await submit('accepted-roles.json', '--dry-run')).stderr,
        /Warning: acceptedResourceRoles.*start --role edge/,
      );
      assert.match(
        (await submit('accepted-roles.json', '-q')).stderr,
        /Warning: acceptedResourceRoles.*start --role edge/,
      );
      await edge.ok('start --role edge');
      assert.doesNotMatch((await edge.succeeds('submit', [input('accepted-roles.json')])).stderr, /Warning/);
      await edge.row('jobs', ({ waiting_for }) => /reserved for edge/.test(waiting_for));
      await edge.ok('reserve a2 --role edge', ['cpus:1;mem:128;ports:[31900-31901]']);
      await edge.row('tasks', ({ hostname, state }) => hostname === 'a2' && /running/i.test(state));
    },
  );

  test('a dry run prints the TaskInfo that it would send', async () => {
    const { command, container } = JSON.parse((await submit('image-args.json', '--dry-run --task-info')).stdout);
    assert.deepEqual([command.shell, command.value, command.arguments], [false, undefined, ['--size', '32m']]);
    assert.equal(container.mesos.image.docker.name, 'example/cache:1');
  });
});
