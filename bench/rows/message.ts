// A large file through the real CLI, daemon and built-in executor, on the local cluster.
import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Status } from '../../src/rpc/queries.js';
import { figure, type Line } from '../figures.js';
import { withLocalCluster, type Local } from '../local.js';
import type { Row } from '../plan.js';
import { residentMegabytes, timed } from '../processes.js';

const SAMPLE_MS = 10;

function writeRandomFile(path: string, mebibytes: number): string {
  const hash = createHash('sha256');
  for (let written = 0; written < mebibytes; written++) {
    const block = randomBytes(2 ** 20);
    hash.update(block);
    appendFileSync(path, block);
  }
  return hash.digest('hex');
}

/** Gives the most that the process has grown, and stops looking. */
function watchGrowth(pid: number): () => number {
  const before = residentMegabytes(pid);
  let most = before;
  const timer = setInterval(() => (most = Math.max(most, residentMegabytes(pid))), SAMPLE_MS).unref();
  return () => {
    clearInterval(timer);
    return most - before;
  };
}

/** Sends the file with `--as`, or to the task's stdin, and checks what arrived. */
async function send({ home, cli }: Local, mebibytes: number, toStdin: boolean): Promise<Line[]> {
  const file = join(home, 'payload');
  const digest = writeRandomFile(file, mebibytes);
  const summing = toStdin
    ? `sum=$(head -c ${mebibytes * 2 ** 20} | sha256sum); until [ "$line" = sum ]; do read line; done; echo "$sum"`
    : 'read _; sha256sum <payload';
  await cli('accept', 'a1', '-i', '--name', 'sink', '-c', `read _; echo $PPID; ${summing}; sleep 600`);
  const executor = watchGrowth(Number(await cli('message', 'sink', 'pid', '--reply')));
  const daemon = watchGrowth((JSON.parse(await cli('status', '--json')) as Status).pid);

  const sumOfArrival = (): Promise<string> => cli('message', 'sink', 'sum', '--reply', '--timeout', '2m');
  let arrived = '';
  let growth: Line[] = [];
  const ms = await timed(async () => {
    await cli('message', 'sink', '--file', file, ...(toStdin ? [] : ['--as', 'payload']));
    // For stdin, the executor's work goes on until the task has read it all.
    if (toStdin) arrived = await sumOfArrival();
  }).finally(() => {
    growth = [figure("The daemon's growth meanwhile", [daemon()], 'MB'), figure("The executor's", [executor()], 'MB')];
  });
  assert.equal(arrived || (await sumOfArrival()), `${digest}  -`);
  const what = `A message of ${mebibytes} MiB, to ${toStdin ? "the task's stdin" : 'a file in the sandbox'}`;
  return [figure(what, [ms / 1000], 's'), ...growth];
}

export const message: Row = async ({ build, scaled }) => [
  ...(await withLocalCluster(build, (local) => send(local, scaled(256), false))),
  ...(await withLocalCluster(build, (local) => send(local, scaled(256), true))),
];
