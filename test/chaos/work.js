// The jobs of a fault run, and what their operator does meanwhile.
import { shellQuote } from '../../src/util/text.js';
import { sign } from './ledger.js';

const COMMON = { cpus: 1, mem: 32, replaceAfterSeconds: 1, killGraceSeconds: 1 };

export function batchJobs(world) {
  const { random, ledger } = world;
  const work = (command) => `${sign(world, 'start')}; ${command}; ${sign(world, 'done')}`;
  const failsOnce = `if [ $((MESOS_TS_INDEX % 2)) = 1 ] && mkdir ${shellQuote(ledger)}.$MESOS_TS_INDEX; then exit 1; fi`;
  const jobs = {
    steady: { instances: 3, cpus: 0.1, cmd: work('exec sleep 600') },
    quick: { instances: 20 + random.below(20), cmd: work(`sleep 0.${1 + random.below(4)}`) },
    spread: { instances: 6, constraints: [['rack', 'GROUP_BY']], cmd: work('sleep 1') },
    flaky: { instances: 4, cpus: 0.1, maxParallel: 2, cmd: work(failsOnce) },
    report: { instances: 2, cpus: 0.1, after: ['flaky', 'web'], cmd: work('true') },
  };
  return Object.fromEntries(Object.entries(jobs).map(([id, job]) => [id, { ...COMMON, id, ...job }]));
}

/** Each shape makes a rollout take another way: all at once, in steps, old first for the capacity, old first for room. */
const SHAPES = [
  { upgradeStrategy: { minimumHealthCapacity: 1, maximumOverCapacity: 1 } },
  { upgradeStrategy: { minimumHealthCapacity: 1, maximumOverCapacity: 0 }, constraints: [['rack', 'GROUP_BY']] },
  { upgradeStrategy: { minimumHealthCapacity: 0.5, maximumOverCapacity: 0 } },
  { upgradeStrategy: { minimumHealthCapacity: 0.5, maximumOverCapacity: 1 }, constraints: [['hostname', 'UNIQUE']] },
];

export const service = (world) => ({
  ...COMMON,
  ...world.operatorRandom.pick(SHAPES),
  id: 'web',
  restart: 'always',
  instances: 3,
  cpus: 0.1,
  // The trap's text is a variable, which saves quoting it twice.
  env: { STOP: `${sign(world, 'stop')}; exit` },
  cmd: `trap "$STOP" TERM; ${sign(world, 'start')}; echo $$ > up; sleep 600 & wait`,
  // The check is slow, so that an old task which goes too early is seen to.
  healthCheck: {
    protocol: 'COMMAND',
    command: `sleep 1; test -s up && ${sign(world, 'healthy', '$(cat up)')}`,
    delaySeconds: 0,
    intervalSeconds: 2,
    gracePeriodSeconds: 600,
  },
});

const submit = ({ cli, web }, changed) => ['submit --replace', [cli.file('web.json', { ...web, ...changed })]];

export function nextVersion(world) {
  world.web = { ...world.web, labels: { version: String(++world.version) } };
  return submit(world);
}

/** Each gives a command line. */
export const CHANGES = {
  'roll out': nextVersion,
  'roll out a broken version': (world) => submit(world, { cmd: 'exit 1' }),
  'submit the last good version': (world) => submit(world),
  restart: () => ['restart web'],
  retry: () => ['retry flaky'],
};
