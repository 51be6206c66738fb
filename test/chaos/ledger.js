// Each task signs a ledger, which is the one account of what ran that does not go through the product.
import assert from 'node:assert/strict';
import { appendFileSync, readFileSync } from 'node:fs';
import { shellQuote } from '../../src/util/text.js';

/**
 * A shell command. `what` is `start`, `healthy` for a check that has passed, `done` for work that is complete, or
 * `stop` for a task that was told to end.
 */
export const sign = ({ ledger }, what, pid = '$$') =>
  `echo "${what} $MESOS_TS_JOB-$MESOS_TS_INDEX $HOST ${pid}" >> ${shellQuote(ledger)}`;

export const noteLoss = ({ ledger }, host) => appendFileSync(ledger, `lost - ${host}\n`);

export const readLedger = ({ ledger }) =>
  readFileSync(ledger, 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split(' '))
    .map(([what, instance, host, pid]) => ({ what, instance, host, pid: Number(pid) }));

const instancesOf = ({ id, instances }) => Array.from({ length: instances }, (_, index) => `${id}-${index}`);

/** The daemon cannot know what a task did on an agent that it had lost. */
export function checkRanOnce(world, jobs) {
  const starts = readLedger(world).filter(({ what }) => what === 'start');
  for (const name of jobs.flatMap(instancesOf)) {
    const hosts = starts.filter(({ instance }) => instance === name).map(({ host }) => host);
    assert.ok(hosts.length > 0, `${name} never ran`);
    assert.ok(
      hosts.filter((host) => !world.lost.has(host)).length <= 1,
      `${name} ran on ${hosts.join(' and ')}, none of them lost`,
    );
  }
}

export function checkFinishedStayFinished(world) {
  const finished = new Set();
  for (const { what, instance, host } of readLedger(world)) {
    if (world.lost.has(host)) continue;
    assert.ok(what !== 'start' || !finished.has(instance), `${instance} ran again after it had finished`);
    if (what === 'done') finished.add(instance);
  }
}

export function checkRanAfter(world, job, dependency) {
  const lines = readLedger(world);
  const first = lines.findIndex(({ instance }) => instancesOf(job).includes(instance));
  const done = lines.slice(0, first).filter(({ what }) => what === 'done');
  for (const name of instancesOf(dependency))
    assert.ok(
      done.some(({ instance }) => instance === name),
      `${job.id} started before ${name} had finished`,
    );
}

export function checkAllHealthy(world, service) {
  const healthy = readLedger(world).filter(({ what }) => what === 'healthy');
  assert.deepEqual(
    new Set(healthy.map(({ instance }) => instance)),
    new Set(instancesOf(service)),
    'the service is up',
  );
}

/** What becomes of an instance whose agent is lost is not the rollout's doing, so from then on it counts as up. */
export function checkMinimum(world, service) {
  const names = instancesOf(service);
  const minimum = Math.ceil(names.length * service.upgradeStrategy.minimumHealthCapacity);
  const [running, healthy, excused] = [new Map(), new Set(), new Set()];
  for (const line of readLedger(world)) {
    const { what, instance, host, pid } = line;
    if (what === 'lost') for (const task of running.values()) if (task.host === host) excused.add(task.instance);
    if (!names.includes(instance)) continue;
    if (what === 'start') running.set(pid, line);
    if (what === 'healthy') healthy.add(pid);
    if (what !== 'stop' || !running.delete(pid) || !healthy.delete(pid)) continue;
    const serving = [...running.values()].filter((task) => healthy.has(task.pid));
    const up = new Set([...excused, ...serving.map((task) => task.instance)]);
    assert.ok(up.size >= minimum, `the end of ${instance} left ${up.size} up, and the minimum is ${minimum}`);
  }
}
