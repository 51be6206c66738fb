import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { stringify } from 'yaml';
import { holds } from '../support/property.js';
import { FULL_JOBS } from './every-field.js';
import { folder, read } from './read.js';

const app = (fields) => read({ id: 'web', cmd: 'serve', ...fields }).jobs[0];
const web = { id: 'web', cmd: 'serve', instances: 1, cpus: 0.1, mem: 64 };

test('every field can be written in JSON and in YAML, with paths relative to the file', () => {
  writeFileSync(join(folder, 'data.bin'), Buffer.from('AP8K', 'base64'));
  const [full, group, image, own] = FULL_JOBS;
  const written = [
    { ...full, requirePorts: true },
    group,
    image,
    { ...own, executor: { ...own.executor, data: 'data.bin' } },
  ];
  assert.deepEqual([read(written).jobs, read(written).warnings], [FULL_JOBS, []]);
  assert.deepEqual(read(stringify(written), 'job.yaml').jobs, FULL_JOBS);
  assert.deepEqual(app({ upload: ['data.bin'] }).upload, [join(folder, 'data.bin')]);
});

test('a file gives the same job however it was saved', () => {
  const json =
    '{\n\t"id": "web", // its name\n\t"cmd": "é日本",\n\t"instances": "2",\n\t"args": [],\n\t"mem": "1G",\n}\n';
  const yaml = 'id: web\ncmd: é日本\ninstances: 2\nmem: 1024\n';
  for (const [text, name] of [
    [json, 'job.json'],
    [json, 'job'],
    [yaml, 'job.yml'],
    [yaml, 'job'],
  ]) {
    const marked = `\ufeff${text.replaceAll('\n', '\r\n')}`;
    for (const saved of [text, marked, Buffer.from(marked, 'utf16le'), Buffer.from(marked, 'utf16le').swap16()]) {
      assert.deepEqual(read(saved, name).jobs, [{ ...web, cmd: 'é日本', instances: 2, mem: 1024 }]);
    }
  }
});

test('numbers and flags in text fields keep their spelling, and null or "" mean absent', () => {
  const { jobs } = read(
    'id: 7\nargs: [sleep, 010, 1.10]\nenv: {A: 1.50, B: true, C: "", D: null, E: 12345678901234567890}\ninteractive: yes',
    'job.yaml',
  );
  assert.deepEqual(jobs[0].args, ['sleep', '010', '1.10']);
  assert.deepEqual(jobs[0].env, { A: '1.50', B: 'true', C: '', E: '12345678901234567890' });
  assert.deepEqual([jobs[0].id, jobs[0].interactive], ['7', true]);
  assert.deepEqual(
    app({ args: null, user: '', executor: '', container: null, cpus: null, constraints: [], env: {} }),
    web,
  );
});

test("the output of Marathon's API reads, with one warning for what is not acted on", () => {
  const { jobs, warnings } = read({
    app: {
      id: '/shop/web',
      cmd: null,
      executor: '//cmd',
      cpus: 0.1,
      mem: 64,
      version: '2017-01-01T00:00:00.000Z',
      tasks: [{ id: '{{ any }}' }],
      deployments: [],
      backoffSeconds: 1,
      residency: null,
      uris: ['http://files.test/a', 'http://files.test/b'],
      fetch: [{ uri: 'http://files.test/a', extract: false }],
      ports: [10_001],
      portDefinitions: [{ port: 10_001, protocol: 'tcp' }],
      networks: [{ mode: 'container/bridge' }],
      container: {
        docker: { image: 'nginx', parameters: [] },
        portMappings: [{ containerPort: 80, hostPort: 0, servicePort: 10_001, name: 'http' }],
        volumes: [
          { containerPath: '/etc/a', hostPath: '/srv/a', mode: 'RO' },
          { containerPath: 'db', mode: 'RW', persistent: { size: 1 } },
        ],
      },
      healthChecks: [{ protocol: 'MESOS_HTTP', path: 'up', intervalSeconds: 5 }, { protocol: 'TCP' }],
      unreachableStrategy: { inactiveAfterSeconds: 30 },
      taskKillGracePeriodSeconds: 10,
    },
  });
  assert.deepEqual(jobs, [
    {
      id: 'shop_web',
      instances: 1,
      cpus: 0.1,
      mem: 64,
      fetch: [{ uri: 'http://files.test/a', extract: false }, { uri: 'http://files.test/b' }],
      ports: [{ name: 'http', containerPort: 80 }],
      container: {
        type: 'DOCKER',
        image: 'nginx',
        network: 'BRIDGE',
        mounts: [{ containerPath: '/etc/a', hostPath: '/srv/a', readOnly: true }],
      },
      healthCheck: { protocol: 'HTTP', path: '/up', intervalSeconds: 5, gracePeriodSeconds: 300 },
      replaceAfterSeconds: 30,
      killGraceSeconds: 10,
      origin: { format: 'marathon', id: '/shop/web' },
    },
  ]);
  assert.equal(warnings.length, 2);
  assert.match(
    warnings[1],
    /:\d+: container.volumes.persistent is left out: each task starts without .* 'volume create'/,
  );
  assert.match(
    warnings[0],
    /: version, tasks, deployments, backoffSeconds without --service, healthChecks after the first, ports beside portMappings, portDefinitions beside portMappings, container.portMappings.servicePort\.$/,
  );
});

test('ports are dynamic unless requirePorts is set, and an app that reads $PORT0 gets one', () => {
  assert.deepEqual(app({ ports: [8080, 0] }).ports, [{}, {}]);
  assert.deepEqual(app({ ports: [8080, 0], requirePorts: true }).ports, [{ port: 8080 }, {}]);
  assert.deepEqual(app({ portDefinitions: [{ port: 80, name: 'http' }] }).ports, [{ name: 'http' }]);
  assert.deepEqual(app({ cmd: 'serve $PORT0' }).ports, [{}]);
  assert.equal(app({ cmd: 'serve $PORT0', portDefinitions: [] }).ports, undefined);
  assert.equal(app({ cmd: 'serve $PORT', env: { PORT: 80 } }).ports, undefined);
});

test("constraints take Marathon's forms and the command line's", () => {
  assert.deepEqual(
    app({ constraints: [['hostname', 'UNIQUE', ''], ['@zone', 'group_by', 3], 'rack:UNLIKE:r[12]'] }).constraints,
    [
      { field: 'hostname', operator: 'UNIQUE' },
      { field: '@zone', operator: 'GROUP_BY', value: '3' },
      { field: 'rack', operator: 'UNLIKE', value: 'r[12]' },
    ],
  );
});

test('a file may hold a list, a group, or YAML documents with anchors', () => {
  const ids = (...args) => read(...args).jobs.map(({ id }) => id);
  assert.deepEqual(ids([web, { ...web, id: 'db' }]), ['web', 'db']);
  assert.deepEqual(ids({ id: '/shop', apps: [{ ...web, id: '/top' }], groups: [{ id: 'eu', apps: [web] }] }), [
    'top',
    'shop_eu_web',
  ]);
  const { jobs } = read(
    '- &base {id: a, cmd: serve, mem: 1}\n- {id: b, <<: *base}\n---\nid: c\ncmd: serve\n---\n',
    'job.yaml',
  );
  assert.deepEqual(
    jobs.map(({ id, mem }) => [id, mem]),
    [
      ['a', 1],
      ['b', 1],
      ['c', 64],
    ],
  );
});

test('an error names the file, the line and the field', () => {
  const yaml = (rest) => [`id: web\ncmd: serve\n${rest}`, 'job.yaml'];
  const json = (rest) => [`{"id": "web",\n"cmd": "serve",\n${rest}}`, 'job.json'];
  for (const [file, message] of [
    [json('"instanses": 2'), /job\.json:3: instanses is not a known field\. Did you mean 'instances'\?$/],
    [json('"cpus": "1,5"'), /:3: cpus must be a number/],
    [json('"cpus": 1\n"mem": 2'), /:4: This is not valid JSON: a comma is missing before '"mem"'/],
    [json('"cmd": "again"'), /:3: 'cmd' is given twice/],
    [json('"cpus": {{ cpus }}'), /:3: .*'\{\{ cpus \}\}', which was never filled in/],
    [json('"env": {\n"A": "v{{tag}}"}'), /:4: env\.A has the placeholder '\{\{tag\}\}'/],
    [json('"env": {"A": {"secret": "s"}}'), /:3: env\.A names one of Marathon's secrets/],
    [json('"__proto__": {}'), /:3: __proto__ is not a known field/],
    [yaml('cpus: {{ cpus }}'), /:3: .*never filled in/],
    [yaml('args: [ls]'), /:3: args cannot go with cmd/],
    [yaml('container:\n  docker:\n    imag: x'), /:5: container\.docker\.imag .*Did you mean 'image'/],
    [yaml('constraints:\n- [a, UNIQUE]\n- [rack, MAX_PER]'), /:5: constraints\[1\] needs a whole number/],
    [yaml('constraints:\n- [rack, LIKE, "r("]'), /:4: constraints\[0\] has the pattern 'r\('/],
    [yaml('constraints: [hostname, UNIQUE]'), /:3: constraints\[0\] must be a list such as/],
    [yaml('portDefinitions:\n- name: a\n- name: a'), /:5: portDefinitions\[1\] has the same name/],
    [yaml('healthChecks:\n- path: /\n  portIndex: 4'), /:5: healthChecks\[0\]\.portIndex is 4/],
    [yaml('upload: [none]'), /:3: upload\[0\] names .*none, but there is no such file/],
    [yaml('---\nid: web\ncmd: serve'), /:4: id 'web' is taken/],
    [yaml('user:\u00a0me\nmem: 1'), /job\.yaml\. Line 3 has a no-break space/],
    [yaml('portDefinitions: [{name: " a"}]'), /:3: portDefinitions\[0\]\.name ' a' goes into/],
    [yaml('container:\n  network: none'), /:4: container\.network is NONE, but the Mesos containerizer/],
    [yaml('container: {network: HOST, docker: {image: a, network: NONE}}'), /:3: container\.network contradicts/],
    [yaml('volumes:\n- id: data\n  containerPath: db/files'), /:5: volumes\[0\]\.containerPath is 'db\/files'/],
    [yaml('volumes: [{id: data, containerPath: /db}]'), /:3: volumes\[0\]\.containerPath must be the name/],
    [yaml('timeoutSeconds: 0'), /:3: timeoutSeconds must be more than 0/],
    [yaml('after: [web]'), /:3: after\[0\] names the job itself/],
    [yaml('restart: always\nmaxParallel: 2'), /:4: maxParallel cannot hold for a service/],
    [yaml('description: mine'), /:3: description is not a known field/],
    [yaml('sidecars:\n- name: a\n  entrypointArgs: [b]'), /:5: sidecars\[0\]\.entrypointArgs are for an image/],
    [yaml('user: a: b'), /:3: This is not valid YAML/],
    [['\n{"cmd": "serve"}'], /:2: id is missing/],
    [['[]'], /:1: The file holds no job/],
    [['words', 'job'], /:1: A job must be an object/],
  ]) {
    assert.throws(() => read(...file), { code: 'invalid', message });
  }
});

test("Go's templates, input and escaped braces are not placeholders", () => {
  const cmd = "docker inspect -f '{{.State}}{{end}}'";
  assert.deepEqual(app({ cmd, input: '{{ x }}' }), { ...web, cmd, input: '{{ x }}' });
  assert.equal(read('{"id": "a", "cmd": "\\u007b{ x }}"}').jobs[0].cmd, '{{ x }}');
});

test('a no-break space in a shell line gets a warning', () => {
  assert.match(read({ id: 'a', cmd: 'echo\u00a0hi' }).warnings[0], /: cmd of 'a' has a no-break space/);
});

test('a field that would have no effect gets a warning, and the job is read', () => {
  for (const [fields, warning] of [
    [{ container: { privileged: true } }, /job\.json: container\.privileged of 'web' has no effect/],
    [{ portDefinitions: [{ port: 80 }] }, /: portDefinitions\.port without requirePorts\.$/],
    [{ container: { image: 'a', docker: { image: 'b' } } }, /: container\.docker\.image beside container\.image\.$/],
  ]) {
    const { jobs, warnings } = read(Object.assign({}, web, fields));
    assert.deepEqual([jobs.length, warnings.length], [1, 1]);
    assert.match(warnings[0], warning);
  }
});

test('no-break spaces and fences inside a block of text are text', () => {
  const { jobs } = read('id: a\ncmd: cat\ninput: |\n  ```\n  \u00a0b: c\n  ```\n', 'job.yaml');
  assert.equal(jobs[0].input, '```\n\u00a0b: c\n```\n');
});

test('size, depth and aliases are bounded', () => {
  assert.throws(() => read(' '.repeat(4 * 2 ** 20 + 1)), /limit of 4 MiB/);
  for (const name of ['job.json', 'job.yaml']) {
    for (const depth of [65, 20_000])
      assert.throws(() => read('['.repeat(depth) + ']'.repeat(depth), name), /more than 64 deep/);
  }
  assert.throws(() => read('a: &a [*a]', 'job.yaml'), /more than 64 deep/);
  const levels = Array.from({ length: 30 }, (_, level) => `a${level + 1}: &a${level + 1} [*a${level}, *a${level}]`);
  assert.throws(() => read(['a0: &a0 x', ...levels].join('\n'), 'job.yaml'), /aliases expand past the limit/);
  assert.throws(() => read(`[${'1,'.repeat(2e6)}]`, 'job.yaml'), /limit of 200,000 YAML tokens/);
});

test('a file with any piece replaced gives jobs, or a one-line error with a line number', () => {
  const texts = {
    'job.json': JSON.stringify(FULL_JOBS.slice(0, 2), undefined, 1),
    'job.yaml': stringify(FULL_JOBS.slice(0, 2)),
  };
  holds(
    fc.property(
      fc.constantFrom(...Object.keys(texts)),
      fc.nat(1000),
      fc.nat(20),
      fc.string({ maxLength: 4 }),
      (name, at, cut, typed) => {
        try {
          return read(texts[name].slice(0, at) + typed + texts[name].slice(at + cut), name).jobs.length > 0;
        } catch (error) {
          assert.match(error.message, /^\S+:\d+: [^\n]+$/);
        }
      },
    ),
    400,
  );
});
