import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isDeepStrictEqual } from 'node:util';
import { caveatsOf, describeCaveat } from '../../src/job/caveats.js';
import { findJobProblem } from '../../src/job/check.js';
import { decodeJob, encodeJob } from '../../src/job/encoding.js';
import { JOB } from '../../src/job/shape.js';
import { launchOf, OFFERED } from './launch.js';

const base = { id: 'job', cmd: 'true', instances: 1, cpus: 0.1, mem: 64 };

/** Of the encoded job, only what an executor cannot learn otherwise counts. */
function launched(spec) {
  const info = launchOf(spec);
  if (!info.data || spec.executor?.data) return info;
  const { cmd, args, env, input, interactive } = decodeJob(info.data);
  return { ...info, data: { cmd, args, env, input, interactive } };
}

/** These decide where and how often a task is launched, or what the daemon serves. Their own tests cover them. */
const FOR_THE_DAEMON =
  /^(instances|constraints|revocable|upload|retries|replaceAfterSeconds|onPreemption|maxParallel|after|restart|upgradeStrategy|backoffSeconds|backoffFactor|maxLaunchDelaySeconds|resourceRoles)\b/;

/** A field with no effect of its own to show: a host port is the task's for TCP and UDP alike, and there may be nothing to inherit. */
const holdsAnyway = (name, job) =>
  (name === 'ports.protocol' && job.container?.network !== 'BRIDGE') ||
  (name === 'sidecars.inherit' && (!job.container?.image || job.sidecars[0].container));

/** Values for the fields that do not take just any text or number. */
const SAMPLES = {
  resources: ['fpga:1', 'fpga:2'],
  'ports.port': [1500, 1501],
  'ports.protocol': ['tcp', 'udp'],
  'healthCheck.path': ['/one', '/two'],
  'healthCheck.portIndex': [0, 1],
  'executor.data': ['AAAA', 'BBBB'],
};

/** What the object around a field needs to be valid. */
const AROUND = {
  ports: [[{}]],
  fetch: [[{ uri: 'file' }]],
  container: [{ type: 'MESOS' }],
  'container.parameters': [[{ key: 'key', value: 'value' }]],
  'container.mounts': [[{ containerPath: '/in', hostPath: '/out' }]],
  'container.sharedFolders': [[{ name: 'box', containerPath: 'box' }]],
  origin: [
    { format: 'marathon', id: '/a' },
    { format: 'pod', id: '/a' },
  ],
  volumes: [[{ id: 'one', containerPath: 'data' }]],
  healthCheck: [{ protocol: 'COMMAND', command: 'true' }, { protocol: 'HTTP' }, { protocol: 'TCP' }],
  sidecars: [
    [{ name: 'side', cmd: 'true' }],
    [{ name: 'side', args: ['true'] }],
    [{ name: 'side', container: { image: 'i' } }],
  ],
  executor: [{ command: 'run' }],
};

const CONTAINERS = [
  undefined,
  { type: 'MESOS' },
  ...['MESOS', 'DOCKER'].flatMap((type) =>
    ['HOST', 'BRIDGE', 'NONE'].map((network) => ({ type, image: 'i', network })),
  ),
];
const RUNNERS = [
  {},
  { cmd: undefined, args: ['true'] },
  { cmd: undefined },
  { interactive: true },
  { sidecars: AROUND.sidecars[0] },
  { origin: AROUND.origin[0] },
  { executor: { command: 'run' } },
  { executor: { command: 'run', id: 'shared' } },
  { executor: { command: 'run', data: 'AAAA' } },
];
const SETTINGS = CONTAINERS.flatMap((container) =>
  RUNNERS.map((runner) => JSON.parse(JSON.stringify({ ...base, ports: [{}, {}], container, ...runner }))),
);

function* leaves(shape, path = []) {
  if (shape.kind === 'object')
    for (const [name, field] of Object.entries(shape.fields)) yield* leaves(field, [...path, name]);
  else if (shape.kind === 'list') yield* leaves(shape.of, [...path, 0]);
  else if (shape.kind === 'map') yield* leaves(shape.of, [...path, 'KEY']);
  else yield [path, shape];
}

const nameOf = (path) => path.filter((step) => typeof step === 'string').join('.');

/** A sidecar's fields take what the job's of the same name take. */
const inSidecar = (name) => name.replace(/^sidecars\.(?!container$)/, '');

const samplesOf = (shape) =>
  shape.kind === 'choice' ? shape.of : ({ flag: [false, true], number: [2, 3] }[shape.kind] ?? ['one', 'two']);

function withValue(part, path, value, variant, at = 0) {
  if (at === path.length) return value;
  const around = AROUND[inSidecar(nameOf(path.slice(0, at)))];
  const inList = typeof path[at] === 'number';
  const copy = structuredClone(part ?? around?.[variant % around.length] ?? (inList ? [] : {}));
  copy[path[at]] = withValue(copy[path[at]], path, value, variant, at + 1);
  return copy;
}

test('every field of a job changes what is launched, or is refused, or is named in a warning', () => {
  for (const [path, shape] of leaves(JOB)) {
    const name = nameOf(path);
    if (FOR_THE_DAEMON.test(name)) continue;
    const isNamed = (job) => caveatsOf(job).some((caveat) => caveat.path.every((step, at) => step === path[at]));
    let honoured = 0;
    for (const setting of path[0] === 'sidecars' ? SETTINGS.filter((_, at) => at % RUNNERS.length === 0) : SETTINGS) {
      for (let variant = 0; variant < (AROUND[path[0]]?.length ?? 1); variant++) {
        const accepted = (SAMPLES[inSidecar(name)] ?? samplesOf(shape))
          .map((value) => withValue(setting, path, value, variant))
          .filter((job) => !findJobProblem(job) && !isNamed(job) && !holdsAnyway(name, job));
        const launches = accepted.map(launched);
        for (const [at, launch] of launches.entries()) {
          const twin = launches.findIndex((other) => isDeepStrictEqual(other, launch));
          assert.ok(twin === at, `${name} is dropped in silence from ${JSON.stringify(accepted[at])}`);
        }
        if (launches.length > 1) honoured++;
      }
    }
    assert.ok(honoured > 0, `${name} is honoured nowhere, or needs SAMPLES`);
  }
});

const caveats = (fields) =>
  caveatsOf({ ...base, ...fields })
    .map((caveat) => `${caveat.harmful ? 'refused' : 'warned'}: ${describeCaveat(caveat)}`)
    .join('\n');

const docker = { type: 'DOCKER', image: 'alpine' };
const volumes = (...paths) => paths.map((containerPath, at) => ({ id: ['one', 'two'][at], containerPath }));

test('what would be unsafe or lose data is refused, and what Mesos merely skips is a warning', () => {
  const mesos = (fields) => ({ container: { type: 'MESOS', ...fields } });
  const nested = {
    ...OFFERED.at(-1),
    disk: { persistence: { id: 'v' }, volume: { container_path: 'a/', mode: 'RW' } },
  };
  for (const [fields, expected] of [
    [{ volumes: volumes('db/files') }, /^refused: volumes\[0\]\.containerPath is 'db\/files'.*such as 'files'/],
    [{ volumes: volumes('./') }, /^refused/],
    [{ volumes: volumes('db', 'db/') }, /^refused: volumes\[1\]/],
    [{ resources: JSON.stringify([nested]) }, /^refused: resources/],
    [{ volumes: volumes('db'), container: docker, input: '' }, /^refused: volumes would not be mounted/],
    [{ volumes: volumes('db'), container: docker, executor: { command: 'x' } }, /^refused: volumes/],
    [{ volumes: volumes('db'), container: docker }, /^$/],
    [{ volumes: volumes('db'), sidecars: [{ name: 's', cmd: 'x' }] }, /^warned: volumes .*sidecars/],
    [mesos({ network: 'NONE' }), /^refused: container\.network/],
    [mesos({ parameters: [{ key: 'network', value: 'none' }] }), /^refused: container\.parameters\[0\]/],
    [mesos({ parameters: [{ key: 'init', value: 'true' }] }), /^warned: container\.parameters\[0\] \('init'\)/],
    [mesos({ privileged: true }), /^warned: container\.privileged/],
    [mesos({ privileged: false, network: 'HOST' }), /^$/],
    [{ container: docker, user: 'nobody' }, /^warned: user .*image's user/],
    [{ container: { ...docker, parameters: [{ key: 'user', value: 'nobody' }] }, user: 'nobody' }, /^$/],
    [{ cpus: 2, resources: 'cpus:1;mem:32' }, /^warned: cpus has no effect[^\n]*$/],
    [{ fetch: [{ uri: 'a.tgz', executable: true, extract: true }] }, /^warned: fetch\[0\]\.extract/],
  ]) {
    assert.match(caveats(fields), expected);
  }
});

test('a refused job that is already stored or encoded still reads', () => {
  const job = { ...base, volumes: volumes('db/files'), container: { type: 'MESOS', network: 'NONE' } };
  assert.deepEqual(decodeJob(encodeJob(job)), job);
});

test("a volume's path reaches Mesos with no slash in it", () => {
  const { resources } = launched({ ...base, volumes: volumes('./db', 'logs/') });
  assert.deepEqual(
    resources.flatMap(({ disk }) => disk?.volume.container_path ?? []),
    ['db', 'logs'],
  );
});

test('a group shares one bridged network, on which a port may have both protocols', () => {
  const { executor, task_group } = launched({
    ...base,
    container: { type: 'MESOS', network: 'BRIDGE' },
    ports: [{ port: 1053, containerPort: 53, protocol: 'udp,tcp' }],
    sidecars: AROUND.sidecars[0],
  });
  assert.deepEqual(
    executor.container.network_infos[0].port_mappings,
    ['udp', 'tcp'].map((protocol) => ({ host_port: 1053, container_port: 53, protocol })),
  );
  assert.ok(task_group.tasks.every(({ container }) => !container.network_infos));
});
