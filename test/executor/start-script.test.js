import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { taskEnvironment } from '../../src/executor/task-process.js';
import { START_SCRIPT } from '../../src/framework/tasks/start-script.js';

const [OWN, BROUGHT, OFFICIAL] = ['bin/node', '.mesos-ts-runtime/loader', 'node-v22.1.0-linux-x64/bin/node'];

/** Each stand-in has a version, and prints its name and environment. The PATH holds nothing else. */
function start(t, versions, env) {
  const sandbox = mkdtempSync(join(tmpdir(), 'a sandbox '));
  t.after(() => rmSync(sandbox, { recursive: true }));
  for (const [name, version] of Object.entries(versions)) {
    mkdirSync(dirname(join(sandbox, name)), { recursive: true });
    const script = `#!/bin/sh\ncase "$*" in *--version) echo ${version};; *) echo ${name}; /usr/bin/env;; esac`;
    writeFileSync(join(sandbox, name), script, { mode: 0o755 });
  }
  const { stdout, stderr, status } = spawnSync('/bin/sh', ['-c', START_SCRIPT], {
    env: { PATH: join(sandbox, 'bin'), MESOS_SANDBOX: sandbox, ...env },
    encoding: 'utf8',
  });
  const [chosen, ...lines] = stdout.trim().split('\n');
  return { chosen, env: Object.fromEntries(lines.map((line) => line.split(/=(.*)/))), stderr, status };
}

test("it takes the agent's Node.js if that fits, then one that came along, then an old one", (t) => {
  for (const [versions, expected, isOwn] of [
    [{ [OWN]: 'v20.1.0', [BROUGHT]: 'v22.0.0' }, OWN, '1'],
    [{ [OWN]: 'v8.17.0', [BROUGHT]: 'v22.0.0' }, BROUGHT],
    [{ [BROUGHT]: 'error', [OFFICIAL]: 'v22.1.0' }, OFFICIAL],
    [{ [OWN]: 'v18.0.0' }, OWN],
  ]) {
    const { chosen, env } = start(t, versions);
    assert.deepEqual([chosen, env.MESOS_TS_OWN_NODE], [expected, isOwn]);
  }
});

test('with none, it says what to set', (t) => {
  const { status, stderr } = start(t, {});
  assert.equal(status, 127);
  assert.match(stderr, /^mesos-ts: .*start --update --executor-runtime https:\S+-linux-x64\.tar\.gz\n$/);
});

test("an image's variables pass the executor by, and reach the task", (t) => {
  const given = { NODE_OPTIONS: `--require "$(a) b's" *`, NODE_DEBUG: '', LD_LIBRARY_PATH: '/opt/lib' };
  const { env } = start(t, { [BROUGHT]: 'v22.0.0' }, given);
  const own = process.env;
  t.after(() => (process.env = own));
  process.env = env;
  const ofTask = taskEnvironment({});
  for (const [name, value] of Object.entries(given)) assert.deepEqual([env[name], ofTask[name]], [undefined, value]);
  assert.deepEqual(
    Object.keys(ofTask).filter((name) => /^MESOS_TS|^LD_PRELOAD/.test(name)),
    [],
  );
});
