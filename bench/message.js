// A large file through the real CLI, daemon and built-in executor, on the local cluster. It needs Linux's /proc.
//   node bench/message.js [MEGABYTES]
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { appendFileSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

const BIN = join(import.meta.dirname, '../bin/mesos-ts.js');
const SAMPLE_MS = 10;

const residentMegabytes = (pid) => Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;

function writeRandomFile(path, megabytes) {
  const hash = createHash('sha256');
  for (let written = 0; written < megabytes; written++) {
    const block = randomBytes(2 ** 20);
    hash.update(block);
    appendFileSync(path, block);
  }
  return hash.digest('hex');
}

/** The time that `work` takes, and the most that each process grows meanwhile. */
async function watch(pids, work) {
  const before = pids.map(residentMegabytes);
  const growth = pids.map(() => 0);
  const sample = () =>
    pids.forEach((pid, at) => (growth[at] = Math.max(growth[at], residentMegabytes(pid) - before[at])));
  const timer = setInterval(sample, SAMPLE_MS);
  const startedAt = performance.now();
  await work().finally(() => clearInterval(timer));
  sample();
  return { seconds: (performance.now() - startedAt) / 1000, growth };
}

/** Sends the file with `--as`, or with `toStdin` to the task's stdin, and checks what arrived. */
export async function measure({ megabytes = 256, toStdin = false } = {}) {
  const home = mkdtempSync(join(tmpdir(), 'mesos-ts-bench-'));
  const env = { PATH: process.env.PATH, MESOS_TS_HOME: home, MESOS_MASTER: 'local' };
  const mesosTs = async (...args) =>
    (await promisify(execFile)(process.execPath, [BIN, ...args], { env })).stdout.trim();
  try {
    const file = join(home, 'payload');
    const digest = writeRandomFile(file, megabytes);
    const summing = toStdin
      ? `sum=$(head -c ${megabytes * 2 ** 20} | sha256sum); until [ "$line" = sum ]; do read line; done; echo "$sum"`
      : 'read _; sha256sum <payload';
    await mesosTs('accept', 'a1', '-i', '--name', 'sink', '-c', `read _; echo $PPID; ${summing}; sleep 600`);
    const executor = await mesosTs('message', 'sink', 'pid', '--reply');
    const daemon = JSON.parse(await mesosTs('status', '--json')).pid;

    const sumOfArrival = () => mesosTs('message', 'sink', 'sum', '--reply', '--timeout', '2m');
    let arrived = '';
    const { seconds, growth } = await watch([daemon, executor], async () => {
      await mesosTs('message', 'sink', '--file', file, ...(toStdin ? [] : ['--as', 'payload']));
      // For stdin, the executor's work goes on until the task has read it all.
      if (toStdin) arrived = await sumOfArrival();
    });
    assert.equal(arrived || (await sumOfArrival()), `${digest}  -`);
    return { megabytes, seconds, daemonGrowthMegabytes: growth[0], executorGrowthMegabytes: growth[1] };
  } finally {
    await mesosTs('local', 'down');
    rmSync(home, { recursive: true, force: true });
  }
}

if (process.argv[1] === import.meta.filename) {
  for (const toStdin of [false, true]) {
    const result = await measure({ megabytes: Number(process.argv[2] ?? 256), toStdin });
    console.log(
      `${result.megabytes} MiB to ${toStdin ? 'stdin' : 'a file'} in ${result.seconds.toFixed(1)} s; ` +
        `the daemon grew by ${result.daemonGrowthMegabytes.toFixed(0)} MB, the executor by ${result.executorGrowthMegabytes.toFixed(0)} MB`,
    );
  }
}
