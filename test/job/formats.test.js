import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { readCredential } from '../../src/client/credentials.js';
import { holds } from '../support/property.js';
import { launchOf, variablesOf } from './launch.js';
import { folder, input, read, readInput } from './read.js';

const compose = (lines, options) =>
  read(`services:\n  web:\n    mem_limit: 64m\n${lines.replaceAll(/^/gm, '    ')}\n`, 'compose.yml', options);
const service = (lines, options) => compose(`image: nginx\n${lines}`, options).jobs[0];

test('a format is told by its fields, and --format overrides that', () => {
  const formatOf = (content, options) => read(content, 'job.json', options).jobs[0].origin?.format;
  const own = { id: 'a', cmd: 'true' };
  assert.equal(formatOf({ ...own, portDefinitions: [{}], upgradeStrategy: {} }), undefined);
  for (const file of [
    { ...own, id: '/a' },
    { app: own },
    { apps: [own] },
    { ...own, uris: [] },
    { ...own, container: { docker: { image: 'a' } } },
  ]) {
    assert.equal(formatOf(file), 'marathon');
    assert.equal(formatOf(file, { format: 'mesos-ts' }), undefined);
  }
  assert.equal(formatOf(own, { format: 'marathon' }), 'marathon');
  assert.throws(() => formatOf(own, { format: 'metronome' }), /:1: run is missing/);
  assert.throws(() => formatOf(own, { format: 'compose' }), /:1: services is missing/);
  assert.throws(() => formatOf({ name: 'a', cmd: 'true' }), /:2: name is not a known field/);
  assert.throws(() => formatOf({ command: 'true', owner: 'ops' }), /:1: name is missing/);
  assert.throws(() => formatOf({ command: 'true', name: 'a/b' }), /:3: name 'a\/b' contains a slash/);
  assert.throws(() => read('services:\n  a/b:\n    image: a', 'a.yml'), /:2: services.a\/b 'a\/b' contains/);
});

test('a file of another kind is refused as such', () => {
  for (const [text, name, message] of [
    [
      '# web\napiVersion: apps/v1\nkind: Deployment\nspec: {}',
      'a.yaml',
      /:2: apiVersion marks this as a Kubernetes manifest/,
    ],
    ['{"queue": []}', 'a.json', /:1: queue is no field of a job, and nor is any beside it/],
    ['{"apiVersion": "v1", "kind": "List", "items": []}', 'a.json', /Kubernetes/],
    [
      'apiVersion: v1\nkind: Pod\nmetadata:\n  {{- include "a" . }}',
      'a.yaml',
      /:1: This is a template of a Kubernetes/,
    ],
    ['{"Job": {"ID": "a", "TaskGroups": []}}', 'a.json', /:1: Job marks this as a Nomad job/],
    ['# web\njob "web" {\n  datacenters = ["dc1"]\n}', 'a.nomad', /:2: This is a Nomad job/],
    ['web:\n  image: nginx', 'a.yml', /:1: web is a service in Compose's first format/],
  ]) {
    assert.throws(() => read(text, name), { code: 'invalid', message });
  }
});

test('what hides the cause of an error is named, and a credential may have a trailing comma', () => {
  assert.throws(() => readInput('fenced.json'), /Line 1 is a Markdown fence: remove it and the last line/);
  assert.equal(readCredential({ file: input('credential-trailing-comma.json') }).principal, 'ops');
});

test("Metronome's containers, restarts and dependencies", () => {
  const job = (run, more) => read({ id: 'a.b', run: { cpus: 1, mem: 32, ...run }, ...more });
  const [ucr] = job(
    { args: ['-v'], ucr: { image: { id: 'tool', forcePull: true } } },
    { dependencies: [{ id: 'c' }] },
  ).jobs;
  assert.deepEqual(
    [ucr.entrypointArgs, ucr.container, ucr.after],
    [['-v'], { type: 'MESOS', image: 'tool', forcePullImage: true }, ['c']],
  );
  const { jobs, warnings } = job({ cmd: 'true', restart: { policy: 'ON_FAILURE', activeDeadlineSeconds: 120 } });
  assert.deepEqual([jobs[0].retries, jobs[0].timeoutSeconds], [7, 120]);
  assert.match(warnings[0], /activeDeadlineSeconds limits each attempt/);
  assert.throws(() => job({}), /:3: run.cmd is missing/);
});

test("Chronos's defaults, commands and variables", () => {
  const job = (fields) => read({ name: 'a', command: 'tool', ...fields }).jobs[0];
  const { mem, disk, retries, after, timeoutSeconds } = job({ parents: ['b'], maxCompletionTime: 9 });
  assert.deepEqual([mem, disk, retries, after, timeoutSeconds], [128, 256, 2, ['b'], 9]);
  assert.deepEqual(job({ shell: false, arguments: ['tool', '-v'] }).args, ['tool', '-v']);
  assert.deepEqual(job({ shell: false, arguments: ['-v'], container: { image: 'i' } }).args, ['tool', '-v']);
  assert.equal(job({ command: 'http://files.test/run.sh' }).cmd, './run.sh');
  const { CHRONOS_JOB_NAME, CHRONOS_JOB_OWNER, CHRONOS_RESOURCE_MEM, mesos_task_id } = variablesOf(
    launchOf(job({ owner: 'me' })),
  );
  assert.deepEqual(
    [CHRONOS_JOB_NAME, CHRONOS_JOB_OWNER, CHRONOS_RESOURCE_MEM, mesos_task_id],
    ['a', 'me', '128.0', 'a'],
  );
  assert.throws(() => job({ disabled: true }), /holds no job. disabled is set, so 'a' is left out/);
});

test('a Compose file gives services, in order, with their ports and entrypoint arguments', () => {
  const [store, web] = readInput('compose.yml').jobs;
  assert.deepEqual(
    [store.id, store.restart, store.cpus, store.mem, store.env],
    ['store', 'always', 0.5, 128, { MODE: 'small' }],
  );
  assert.deepEqual(
    [web.restart, web.instances, web.after, web.constraints],
    ['always', 2, ['store'], [{ field: 'hostname', operator: 'IS', value: 'a2' }]],
  );
  const { command, container } = launchOf(web);
  assert.deepEqual([command.shell, command.value, command.arguments], [false, undefined, ['--verbose']]);
  assert.deepEqual(
    [container.docker.network, container.docker.port_mappings],
    ['BRIDGE', [{ host_port: 1000, container_port: 8080, protocol: undefined }]],
  );
  const { HOST, PORT, PORT0 } = variablesOf({ command });
  assert.deepEqual([HOST, PORT, PORT0], [undefined, undefined, '1000'], "the image's own HOST and PORT stand");
});

test("Compose's keys in their several forms, and those of mesos-compose", () => {
  const parameters = (...pairs) => ({
    container: {
      type: 'DOCKER',
      image: 'nginx',
      network: 'BRIDGE',
      parameters: pairs.map(([key, value]) => ({ key, value })),
    },
  });
  for (const [lines, expected] of [
    ['restart: "no"', { restart: undefined, retries: undefined }],
    ['restart: on-failure:3', { restart: undefined, retries: 3 }],
    ['deploy: {restart_policy: {condition: none}}', { restart: undefined }],
    ['command: serve "a b"', { entrypointArgs: ['serve', 'a b'] }],
    ['command: a | b\nshell: true', { cmd: 'a | b' }],
    [
      'command: sleep\narguments: ["9"]\ncontainer_type: mesos',
      { args: ['sleep', '9'], container: { type: 'MESOS', image: 'nginx' } },
    ],
    ['entrypoint: [sh, -c]\ncommand: [date]', { entrypointArgs: ['-c', 'date'], ...parameters(['entrypoint', 'sh']) }],
    [
      'user: "7"\ncap_drop: [ALL]\nulimits: {nofile: {soft: 1, hard: 2}}',
      parameters(['user', '7'], ['cap-drop', 'ALL'], ['ulimit', 'nofile=1:2']),
    ],
    ['volumes: ["data:/db:ro"]', parameters(['volume', 'data:/db:ro'])],
    [
      'ports: ["53:53", "53:53/udp", {target: 80}, "81-82"]',
      {
        ports: [
          { port: 53, containerPort: 53, protocol: 'udp,tcp' },
          ...[80, 81, 82].map((containerPort) => ({ containerPort })),
        ],
      },
    ],
    ['deploy: {resources: {limits: {memory: 200}}}', { mem: 200 }],
    ['deploy: {resources: {limits: {memory: 268435456}}}', { mem: 256 }],
    [
      'labels: [a=b=c, d]\ndepends_on: {db: {condition: service_healthy}}',
      { labels: { a: 'b=c', d: '' }, after: ['db'] },
    ],
    [
      'deploy: {placement: {constraints: [unique, node.labels.rack != r.1], attributes: ["os: linux"]}}',
      {
        constraints: [
          { field: 'hostname', operator: 'UNIQUE' },
          { field: 'rack', operator: 'UNLIKE', value: 'r\\.1' },
          { field: 'os', operator: 'IS', value: 'linux' },
        ],
      },
    ],
    [
      'healthcheck: {test: [CMD, test, -e, "a b"], interval: 1m30s}',
      {
        healthCheck: {
          protocol: 'COMMAND',
          command: "test -e 'a b'",
          gracePeriodSeconds: 0,
          intervalSeconds: 90,
          timeoutSeconds: 30,
          maxConsecutiveFailures: 3,
        },
      },
    ],
    [
      'healthcheck: {tcp: {port: 80}, interval_seconds: 5}',
      { healthCheck: { protocol: 'TCP', port: 80, intervalSeconds: 5 } },
    ],
    [
      'mesos: {fetch: [{value: "http://files.test/a", extract: false}]}',
      { fetch: [{ uri: 'http://files.test/a', extract: false }] },
    ],
  ]) {
    const job = service(lines);
    assert.deepEqual(Object.fromEntries(Object.keys(expected).map((name) => [name, job[name]])), expected, lines);
  }
});

test('what Compose would do and we cannot is named or refused', () => {
  for (const [lines, warning] of [
    ['volumes: ["./conf:/etc/conf"]', /:5: services.web.volumes has '.\/conf', which is on this machine/],
    ['secrets: [a]\ngpus: all\nx-mine: 1', /Compose fields: services.web.secrets, services.web.gpus\.$/],
  ]) {
    assert.match(compose(`image: a\n${lines}`).warnings.join('\n'), warning);
  }
  for (const [lines, message] of [
    ['build: .', /services.web.image is missing, and mesos-ts builds none/],
    ['image: a\nports: ["127.0.0.1:80:80"]', /:5: services.web.ports\[0\] is for '127.0.0.1' alone/],
    ['image: a\nports: ["1-65535"]', /:5: .* range of up to 1000/],
    ['image: a\nenviroment: {}', /:5: .*Did you mean 'environment'/],
    ['image: a\nextends: b', /:5: services.web.extends is not followed/],
    ['image: a\ncontainer_type: mesos\nread_only: true', /:6: services.web.read_only \('read-only'\) has no effect/],
    ['image: a\nprofiles: [debug]', /holds no job.*COMPOSE_PROFILES/],
  ]) {
    assert.throws(() => compose(lines), { code: 'invalid', message });
  }
});

test('a Compose file takes --set, then the environment, then .env', (t) => {
  writeFileSync(join(folder, '.env'), 'T_A=file\nT_B=file\nT_C="from file"\nT_EMPTY=\n');
  writeFileSync(join(folder, 'web.env'), 'FILE=1\nV=lost\n');
  Object.assign(process.env, { T_A: 'env', T_B: 'env' });
  t.after(() => ['T_A', 'T_B'].map((name) => Reflect.deleteProperty(process.env, name)));
  const set = [['T_A', '$set']];
  const filled = (value) =>
    compose(`image: a\nenv_file: web.env\nenvironment:\n  T_B:\n  V: '${value}'`, {
      set: value.includes('T_A') ? set : [],
    });
  for (const [value, V] of Object.entries({
    '${T_A} $T_A {{ T_A }} $T_B ${T_C}': '$set $set $set env from file',
    '$${T_A} $$ 5$ $1': '${T_A} $ 5$ $1',
    '${T_NO:-${T_B}}|${T_EMPTY:-a}|${T_EMPTY-a}|${T_B:+b}|${T_NO+b}': 'env|a||b|',
  })) {
    assert.deepEqual([filled(value).jobs[0].env, filled(value).warnings], [{ FILE: '1', T_B: 'env', V }, []]);
  }
  assert.match(filled('$T_NO').warnings[0], /:8: V has \$\{T_NO\}, which is not set, so it is empty/);
  assert.throws(() => filled('${T_NO:?say it}'), /:8: V has \$\{T_NO\}, which is not set \(say it\)/);
  assert.throws(() => filled('${T_B/a/b}'), /:8: .* Compose cannot fill/);
  assert.throws(() => compose('image: a:${T_NO}'), /:4: image has \$\{T_NO\}/);
});

test('a file of any format with any piece replaced gives jobs, or a one-line error with a line number', () => {
  const typed = fc.oneof(fc.string({ maxLength: 4 }), fc.constantFrom('[]', '{}', 'null', '"${', '7'));
  holds(
    fc.property(
      fc.constantFrom('pod.json', 'metronome.json', 'chronos.json', 'compose.yml'),
      fc.nat(560),
      fc.nat(20),
      typed,
      (name, at, cut, piece) => {
        const text = readFileSync(input(name), 'utf8');
        try {
          return read(text.slice(0, at) + piece + text.slice(at + cut), name).jobs.length > 0;
        } catch (error) {
          assert.match(error.message, /^\S+:\d+: [^\n]+$/);
        }
      },
    ),
    600,
  );
});
