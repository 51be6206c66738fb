// The package as users get it: packed, or from a git URL, and installed outside the checkout.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { promisify } from 'node:util';

const PROJECT = join(import.meta.dirname, '../..');
const TSC = join(PROJECT, 'node_modules/.bin/tsc');
const TYPES = join(PROJECT, 'node_modules/@types');
const INSTALL = ['install', '--prefer-offline', '--no-audit', '--no-fund'];

const root = mkdtempSync(join(tmpdir(), 'mesos-ts-package-'));
const checkout = join(root, 'checkout');
const consumer = join(root, 'consumer');
const installed = join(consumer, 'node_modules/mesos-ts');

// The variables that `npm test` sets would point a second npm back at this checkout.
const inherited = Object.entries(process.env).filter(
  ([name]) => !/^(MESOS_|NODE_TEST_|npm_(package|lifecycle|config_(local_)?prefix))/.test(name),
);
const env = { ...Object.fromEntries(inherited), MESOS_TS_HOME: join(root, 'home'), MESOS_MASTER: 'local' };
const run = (cwd, program, ...args) => promisify(execFile)(program, args, { cwd, env, timeout: 300_000 });
const node = (...args) => run(consumer, process.execPath, ...args);

async function install(folder, source) {
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{"type": "module"}');
  await run(folder, 'npm', ...INSTALL, source);
}

/** Runs `body` with the installed program, and stops the local cluster and its daemon afterwards. */
async function withProgram(folder, body) {
  const mesosTs = async (...args) => (await run(folder, join(folder, 'node_modules/.bin/mesos-ts'), ...args)).stdout;
  try {
    await body(mesosTs);
  } finally {
    await mesosTs('local', 'down');
  }
}

async function runsTasks(mesosTs) {
  assert.equal(await mesosTs('run', '--', 'echo', 'hello'), 'hello\n');
  await mesosTs('accept', 'a1', '-i', '--name', 'echo', '--', 'cat');
  assert.equal(await mesosTs('message', 'echo', 'hi', '--reply'), 'hi\n');
}

// Packing rebuilds dist/, which other tests are running, so it happens in a copy.
before(async () => {
  const left = /^\/(node_modules|dist|test|\.git|src\/generated\/(?!runtime).*|examples\/.*\.js)$/;
  cpSync(PROJECT, checkout, { recursive: true, filter: (path) => !left.test(path.slice(PROJECT.length)) });
  const git = (...args) =>
    run(
      checkout,
      'git',
      '-c',
      'user.name=test',
      '-c',
      'user.email=test@localhost',
      '-c',
      'commit.gpgsign=false',
      ...args,
    );
  await git('init', '--quiet');
  await git('add', '--all');
  await git('commit', '--quiet', '--message', 'Copy the checkout');
  symlinkSync(join(PROJECT, 'node_modules'), join(checkout, 'node_modules'));
  await run(checkout, 'npm', 'pack', '--pack-destination', root);
  await install(
    consumer,
    join(
      root,
      readdirSync(root).find((name) => name.endsWith('.tgz')),
    ),
  );
  cpSync(join(installed, 'examples'), join(consumer, 'examples'), { recursive: true });
});

after(() => rmSync(root, { recursive: true, force: true }));

test('the library has these exports, prints nothing, and brings no React', async () => {
  const { stdout, stderr } = await node(
    '--input-type=module',
    '-e',
    "console.log(Object.keys(await import('mesos-ts')).join(' '))",
  );
  const names = `AgentClient ExecutorDriver MasterConnection MesosError MessageChannel OperatorClient SchedulerDriver
    addResources agentUrl broadcast channelToExecutor channelToScheduler containsResources cutResources decodeJob
    encodeJob formatResources isChannelFrame isFinalState parseResources startLocalCluster subtractResources
    summarizeResources toTypedArray`;
  assert.deepEqual([stdout, stderr], [`${names.split(/\s+/).join(' ')}\n`, '']);

  assert.ok(!['react', 'ink'].some((name) => existsSync(join(consumer, 'node_modules', name))));
  // The bundler names the source of each part in a comment.
  const parts = readdirSync(join(installed, 'dist')).filter((name) => name.endsWith('.js'));
  const sources = parts.flatMap(
    (name) => readFileSync(join(installed, 'dist', name), 'utf8').match(/^\/\/ \S+$/gm) ?? [],
  );
  assert.ok(sources.includes('// src/client/scheduler/driver.ts'));
  assert.deepEqual(
    sources.filter((source) => /\/(react|ink|commander)\//.test(source)),
    [],
  );
});

async function greets(scheduler, greeting) {
  const { stdout, stderr } = await node(scheduler);
  const expected = ['Ada', 'Edsger', 'Grace'].map((name) => `${name}: TASK_FINISHED ${greeting}, ${name}!`);
  assert.deepEqual([stdout.trim().split('\n').sort(), stderr], [expected, '']);
}

test('the example scheduler runs tasks under its own executor, where it is installed and in a clone', async () => {
  await Promise.all(
    [installed, checkout].map((folder) => greets(join(folder, 'examples/hello/scheduler.js'), 'Hello')),
  );
});

test('a copy of an example can be changed, compiled as the manual says, and run', async () => {
  cpSync(join(installed, 'examples/hello'), join(consumer, 'hello'), { recursive: true });
  const executor = join(consumer, 'hello/executor.ts');
  writeFileSync(executor, readFileSync(executor, 'utf8').replace('Hello', 'Welcome'));
  const [, options] = /^npx tsc (.*)$/m.exec(readFileSync(join(installed, 'docs/library.md'), 'utf8'));
  await run(consumer, 'sh', '-c', `"$0" --typeRoots "$1" ${options}`, TSC, TYPES);
  await greets('hello/scheduler.js', 'Welcome');
});

test('the example of broadcast and reduce converges on the three centres', async () => {
  const { stdout, stderr } = await node(join(installed, 'examples/k-means/scheduler.js'));
  assert.match(stdout, /^round 1: .*\n(.*\n)+round \d+: 100 400 900\n$/);
  assert.equal(stderr, '');
});

test('a consumer and the examples type-check, without the types of our dependencies', async () => {
  cpSync(join(import.meta.dirname, 'consumer.ts'), join(consumer, 'consumer.ts'));
  const compilerOptions = {
    module: 'nodenext',
    target: 'es2023',
    lib: ['es2023'],
    strict: true,
    noEmit: true,
    types: ['node'],
    typeRoots: [TYPES],
  };
  writeFileSync(join(consumer, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
  const { stdout } = await run(consumer, TSC, '--listFiles').catch((error) =>
    assert.fail(error.stdout.replaceAll(/^\/.*\n/gm, '')),
  );
  assert.match(stdout, /mesos-ts\/dist\/types\/index\.d\.ts\n[^]*examples\/hello\/scheduler\.ts\n/);
  assert.doesNotMatch(stdout, /node_modules\/(undici|protobufjs)\//);
});

test('installed from the tarball, the program runs tasks and the example jobs', () =>
  withProgram(consumer, async (mesosTs) => {
    await runsTasks(mesosTs);
    await mesosTs('submit', 'examples/jobs/multiply.yaml');
    await mesosTs('submit', 'examples/jobs/shards.yaml', '--wait');
    for (const index of [0, 1, 2]) await mesosTs('wait', `multiply-${index}`, '--state', 'running');
    assert.equal(await mesosTs('broadcast', 'multiply', '7', '--reduce', 'sum'), '42\n');
  }));

test('installed from a git URL, the program runs tasks', async () => {
  const folder = join(root, 'from-git');
  await install(folder, `git+file://${checkout}`);
  await withProgram(folder, runsTasks);
});
