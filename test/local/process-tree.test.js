import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { test } from 'node:test';
import { listProcesses } from '../../src/system/process-table.js';
import { ProcessTree } from '../../src/system/process-tree.js';

const running = (pid) => listProcesses().some((entry) => entry.pid === pid);

/** Runs a script that prints one pid. */
async function start(script) {
  const tree = new ProcessTree();
  const env = { PATH: process.env.PATH, NODE: process.execPath, ...tree.environment };
  const child = spawn('/bin/sh', ['-c', script], { detached: true, env });
  tree.adopt(child.pid);
  const exited = once(child, 'exit');
  return { tree, exited, printed: Number(await once(child.stdout, 'data')) };
}

const DAEMONIZE = `"$NODE" -e 'const c = child_process.spawn("sleep", ["600"], { detached: true, stdio: "ignore" }); c.unref(); console.log(c.pid)'`;

test('a daemon that left its parent, group and session is killed, and its neighbour is not', async () => {
  const [ours, neighbour] = await Promise.all([start(DAEMONIZE), start(DAEMONIZE)]);
  await Promise.all([ours.exited, neighbour.exited]);
  await ours.tree.kill();
  assert.deepEqual([running(ours.printed), running(neighbour.printed)], [false, true]);
  await new ProcessTree(neighbour.tree.id).kill();
  assert.equal(running(neighbour.printed), false);
});

test('an orphan that cleared its environment is killed', async () => {
  const { tree, exited, printed } = await start('env -i /bin/sleep 600 & echo $!');
  await exited;
  await tree.kill();
  assert.equal(running(printed), false);
});

test('terminate sends SIGTERM, and SIGKILL only to what ignores it', async () => {
  const willing = await start('echo $$; exec sleep 600');
  const stubborn = await start('trap "" TERM; echo $$; exec sleep 600');
  await Promise.all([willing.tree.terminate(600_000), stubborn.tree.terminate(100)]);
  assert.deepEqual(await willing.exited, [null, 'SIGTERM']);
  assert.deepEqual(await stubborn.exited, [null, 'SIGKILL']);
});
