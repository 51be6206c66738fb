import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cutInstance, demandOf } from '../../src/framework/placement/demand.js';
import { foreignRolesWarning } from '../../src/job/resource-roles.js';
import { parseResources } from '../../src/mesos/resource-text.js';
import { reservedRole } from '../../src/mesos/resources.js';
import { launchOf, variablesOf } from './launch.js';
import { read, readInput } from './read.js';

const base = { id: '/shop/web', cmd: 'serve', cpus: 0.2, mem: 64 };
const app = (fields, options) => read({ ...base, ...fields }, 'job.json', options);
const launched = (name, options) => launchOf(readInput(name, options).jobs[0]);
const invocation = ({ command: { shell, value, arguments: words } }) => ({ shell, value, words });

test('with an image, args go to its entrypoint, but not in our own form of a container', () => {
  assert.deepEqual(invocation(launched('image-args.json')), {
    shell: false,
    value: undefined,
    words: ['--size', '32m'],
  });
  const program = { cmd: undefined, args: ['ls', '-l'] };
  for (const fields of [
    { container: { image: 'a' } },
    { container: { type: 'MESOS', docker: { image: 'a' } }, terminal: false, input: 'x' },
    {},
  ]) {
    assert.deepEqual(app({ ...program, ...fields }).jobs[0].args, ['ls', '-l']);
  }
});

test('a port with both protocols gets two mappings, and the same port twice is refused with the way out', () => {
  const { container, discovery } = launched('udp-and-tcp.json');
  assert.deepEqual(
    container.docker.port_mappings,
    ['udp', 'tcp'].map((protocol) => ({ host_port: 1000, container_port: 53, protocol })),
  );
  assert.deepEqual(container.docker.parameters, [{ key: 'label', value: 'MESOS_TASK_ID=net_resolver' }]);
  assert.deepEqual(
    [discovery.name, discovery.ports.ports.map(({ protocol }) => protocol)],
    ['resolver.net', ['udp', 'tcp']],
  );

  assert.throws(() => readInput('same-port-two-protocols.json'), /:9: portDefinitions\[1\] .*"protocol": "udp,tcp"/);
  const both = app({ requirePorts: true, portDefinitions: [{ port: 31_946, protocol: 'udp,tcp' }] });
  assert.equal(variablesOf(launchOf(both.jobs[0])).PORT_31946, '31946');
});

test("an app gets Marathon's variables, and a job of our own gets none", () => {
  const { jobs, warnings } = app({
    labels: { 'my.team': 'red', long: 'x'.repeat(512) },
    portDefinitions: [{ port: 8080, name: 'http-api' }, {}],
    container: { docker: { image: 'nginx' } },
    env: { MARATHON_APP_RESOURCE_DISK: 'mine' },
  });
  const all = Object.entries(variablesOf(launchOf(jobs[0])));
  assert.deepEqual(Object.fromEntries(all.filter(([name]) => !name.startsWith('MESOS_TS_'))), {
    HOST: 'a1',
    MESOS_TASK_ID: 'shop_web',
    MARATHON_APP_ID: '/shop/web',
    MARATHON_APP_VERSION: '1970-01-01T00:00:00.000Z',
    MARATHON_APP_DOCKER_IMAGE: 'nginx',
    MARATHON_APP_ENFORCE_GROUP_ROLE: 'FALSE',
    MARATHON_APP_RESOURCE_CPUS: '0.2',
    MARATHON_APP_RESOURCE_MEM: '64.0',
    MARATHON_APP_RESOURCE_DISK: 'mine',
    MARATHON_APP_RESOURCE_GPUS: '0',
    MARATHON_APP_LABELS: 'MY_TEAM',
    MARATHON_APP_LABEL_MY_TEAM: 'red',
    PORT: '1000',
    PORTS: '1000,1001',
    PORT0: '1000',
    PORT1: '1001',
    PORT_8080: '1000',
    PORT_1001: '1001',
    'PORT_HTTP-API': '1000',
    PORT_HTTP_API: '1000',
  });
  assert.deepEqual(warnings, []);
  const own = launchOf(app({ id: 'web' }).jobs[0]);
  assert.deepEqual(
    [Object.keys(variablesOf(own)).filter((name) => !name.startsWith('MESOS_TS_')), own.discovery],
    [['HOST'], undefined],
  );
});

test('an app that names no port gets one', () => {
  assert.equal(variablesOf(launched('no-default-port.json')).PORT0, '1000');
  const bridged = (more) => ({ container: { docker: { image: 'a', network: 'BRIDGE', ...more } } });
  for (const [fields, ports] of [
    [{ id: 'web', upgradeStrategy: {}, restart: 'always' }, undefined],
    [{ portDefinitions: [] }, undefined],
    [bridged(), 1],
    [bridged({ portMappings: [] }), undefined],
    [bridged({ network: 'NONE' }), undefined],
  ]) {
    assert.equal(app(fields).jobs[0].ports?.length, ports, JSON.stringify(fields));
  }
});

test('acceptedResourceRoles holds where it names * or a role of ours, and is a warning otherwise', () => {
  const [edge] = readInput('accepted-roles.json').jobs;
  const offered = parseResources('cpus:1;mem:512;ports:[1-9];cpus(edge):1;mem(edge):512;ports(edge):[11-19]');
  const cut = (spec, ours, resources = offered) => cutInstance(spec, demandOf(spec, ours), resources, undefined);
  const rolesOf = ({ share }) => [...new Set(share.main.map(reservedRole))];
  assert.deepEqual(rolesOf(cut(edge, ['edge'])), ['edge']);
  assert.deepEqual(rolesOf(cut(edge, ['edge/eu'])), ['edge']);
  assert.deepEqual(rolesOf(cut({ ...edge, resourceRoles: ['*', 'public'] }, ['edge'])), ['*']);
  assert.deepEqual(
    cut(edge, ['edge']).rest.filter((resource) => reservedRole(resource) === '*'),
    offered.slice(0, 3),
  );
  assert.equal(cut(edge, ['edge'], offered.slice(0, 3)), 'cpus');
  assert.deepEqual(rolesOf(cut(edge, ['*'], offered.slice(0, 3))), ['*']);
  assert.match(foreignRolesWarning(edge, ['*']), /^acceptedResourceRoles of edge_proxy .* start --role edge /);
  assert.equal(foreignRolesWarning(edge, ['edge']), undefined);
});

test('a field that Marathon does not know is named in one warning, unless it is a near miss', () => {
  const { jobs, warnings } = readInput('stray-field.json');
  assert.deepEqual([jobs.length, warnings.length], [1, 1]);
  assert.match(
    warnings[0],
    /minimumHealthCapacity, description, container\.env\..*container\.forcePullImage, container\.privileged/,
  );
  for (const [name, meant] of Object.entries({
    instance: 'instances',
    cpu: 'cpus',
    cdm: 'cmd',
    health_checks: 'healthChecks',
  })) {
    assert.throws(() => app({ [name]: 1 }), new RegExp(`:\\d: ${name} is not a known field. Did you mean '${meant}'`));
  }
  for (const name of ['name', 'tags', 'owner', 'comment'])
    assert.match(app({ [name]: 1 }).warnings[0], new RegExp(`: ${name}\\.$`));
});

test('each difference from Marathon is named', () => {
  const volume = (kind) => ({
    container: { type: 'MESOS', volumes: [{ containerPath: 'db', mode: 'RW', [kind]: { size: 1 } }] },
  });
  for (const [fields, warning] of [
    [{ cpus: undefined }, /cpus is missing, so it is 0.1. Marathon gives 1/],
    [{ executor: './run' }, /executor is run as a shell line/],
    [{ healthChecks: [{ path: '/' }] }, /healthChecks are run on the agent/],
    [{ healthChecks: [{ protocol: 'MESOS_TCP', gracePeriodSeconds: 1 }] }, /delaySeconds is missing.*15 s/],
    [{ uris: ['http://files.test/a.gz'] }, /uris has a .tar or .gz file/],
    [{ container: { docker: { image: 'a' }, portMappings: [{}] } }, /portMappings each take a port of the host/],
    [{ networks: [{ mode: 'container', name: 'dcos' }] }, /networks \(so the task is on the host's network\)/],
    [{ tty: true, resourceLimits: { cpus: 1 } }, /: tty, resourceLimits\./],
    [volume('persistent'), /volumes.persistent is left out: each task starts without/],
    [volume('external'), /volumes.external is left out/],
  ]) {
    assert.match(app(fields).warnings.join('\n'), warning);
  }
  assert.deepEqual(
    app({ healthChecks: [{ protocol: 'MESOS_HTTP' }], uris: ['http://files.test/a.tar.gz'] }).warnings,
    [],
  );
});

test('--service makes services of apps, with their rollout settings and dependencies', () => {
  const member = (id, more) => ({ ...base, id, ...more });
  const group = {
    id: '/shop',
    groups: [
      { id: 'db', apps: [member('a'), member('b')] },
      {
        id: 'front',
        dependencies: ['db'],
        apps: [member('cache'), member('web', { dependencies: ['cache', '/auth'], backoffSeconds: 5 })],
      },
    ],
  };
  const kept = read(group, 'job.json', { service: true });
  assert.deepEqual(
    [kept.warnings, kept.notice, new Set(kept.jobs.map(({ restart }) => restart))],
    [[], undefined, new Set(['always'])],
  );
  assert.deepEqual(
    [kept.jobs[3].after, kept.jobs[3].backoffSeconds],
    [['shop_db_a', 'shop_db_b', 'shop_front_cache', 'auth'], 5],
  );

  const once = read(group);
  assert.deepEqual(
    [once.jobs[3].restart, once.jobs[3].after, once.jobs[3].backoffSeconds],
    [undefined, undefined, undefined],
  );
  assert.match(once.warnings[0], /dependencies without --service, backoffSeconds without --service/);
  assert.match(once.notice, /^Marathon would keep shop_db_a, .* --service\.$/);
});

test("a pod's containers keep their own settings, and share its endpoints and folders", () => {
  const resources = { cpus: 0.1, mem: 32 };
  const mount = { volumeMounts: [{ name: 'box', mountPath: 'box' }] };
  const pod = {
    id: '/shop/pair',
    user: 'nobody',
    networks: [{ mode: 'container/bridge' }],
    volumes: [{ name: 'box' }],
    scheduling: {
      placement: { constraints: [{ fieldName: 'rack', operator: 'UNIQUE' }] },
      upgrade: { maximumOverCapacity: 0 },
    },
    containers: [
      {
        name: 'web',
        resources,
        image: { kind: 'DOCKER', id: 'nginx' },
        environment: { ONLY: 'web' },
        artifacts: [{ uri: 'http://files.test/a' }],
        ...mount,
      },
      {
        name: 'admin',
        resources: { ...resources, disk: 5 },
        user: 'root',
        exec: { command: { argv: ['serve', 'a b'] } },
        endpoints: [
          { name: 'http', containerPort: 80, hostPort: 0, protocol: ['tcp'] },
          { name: 'inner', containerPort: 81 },
        ],
        healthCheck: { http: { endpoint: 'http', path: '/up' } },
        ...mount,
      },
    ],
  };
  const { jobs, warnings } = read(pod, 'job.json', { service: true });
  assert.deepEqual(
    [warnings.length, jobs[0].constraints, jobs[0].upgradeStrategy],
    [1, [{ field: 'rack', operator: 'UNIQUE' }], { maximumOverCapacity: 0 }],
  );
  assert.match(warnings[0], /containers are led by the first/);
  assert.match(read({ ...pod, environment: { HOST: '0.0.0.0' } }).warnings.join(), /environment.HOST is kept/);
  const { executor, task_group } = launchOf(jobs[0]);
  const [web, admin] = task_group.tasks;
  assert.equal(variablesOf(web).PORT, undefined, 'Marathon gives a pod none');
  assert.deepEqual(executor.container.network_infos[0].port_mappings, [
    { host_port: 1000, container_port: 80, protocol: 'tcp' },
  ]);
  const settings = ({ command, container, health_check }) => [
    command.user,
    command.uris.length,
    container.mesos?.image.docker.name,
    health_check?.http.port,
  ];
  assert.deepEqual([web, admin].map(settings), [
    ['nobody', 1, 'nginx', undefined],
    ['root', 0, undefined, 80],
  ]);
  assert.deepEqual(invocation(admin), { shell: false, value: 'serve', words: ['serve', 'a b'] });
  for (const { container } of [web, admin])
    assert.deepEqual(container.volumes[0].source.sandbox_path, { type: 'PARENT', path: 'volumes/box' });
  const expected = {
    ONLY: undefined,
    MESOS_TASK_ID: 'admin',
    MARATHON_CONTAINER_ID: 'admin',
    MARATHON_CONTAINER_RESOURCE_DISK: '5.0',
    ENDPOINT_HTTP: '80',
    EP_HOST_HTTP: '1000',
    ENDPOINT_INNER: '81',
  };
  for (const [name, value] of Object.entries(expected)) assert.equal(variablesOf(admin)[name], value, name);

  const group = { id: '/', apps: [base], pods: [pod] };
  assert.match(read(group).warnings[0], /pods without --format pod/);
  assert.deepEqual(
    read(group, 'job.json', { format: 'pod' }).jobs.map(({ id }) => id),
    ['shop_pair'],
  );
});
