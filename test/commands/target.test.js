import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { resolveTarget } from '../../src/commands/settings/target.js';
import { settleTarget } from '../../src/daemon/stored-target.js';
import { scratchFiles } from '../support/fake-master.js';

/** Makes a scratch folder the home, and gives the way to write files there. */
function emptyHome(t) {
  const write = scratchFiles(t);
  const before = { ...process.env };
  t.after(() => {
    for (const name of Object.keys(process.env)) delete process.env[name];
    Object.assign(process.env, before);
  });
  for (const name of Object.keys(before)) if (/^(MESOS|LIBPROCESS|SSL)_/.test(name)) delete process.env[name];
  Object.assign(process.env, { HOME: write.folder, MESOS_TS_HOME: write.folder });
  mkdirSync(join(write.folder, '.mesos'));
  return write;
}

const target = (options = {}) => resolveTarget(options, false);

test("the master comes from the flag or context, MESOS_MASTER, the current context, then Mesos's config", async (t) => {
  const write = emptyHome(t);
  const cluster = async (options) => (await target(options)).cluster;
  if (!existsSync('/etc/mesos/zk')) await assert.rejects(target(), { code: 'invalid', message: /No master is named/ });
  write('.mesos/config.toml', '[master.zookeeper]\naddresses = ["z2:2181", "z1:2181"]\npath = "/mesos"\n');
  assert.equal(await cluster(), 'zk://z1:2181,z2:2181/mesos');
  write('config.yaml', 'current: a\ncontexts:\n  a: { master: current }\n  b: { master: named }\n');
  assert.equal(await cluster(), 'current:5050');
  process.env.MESOS_MASTER = 'variable';
  assert.equal(await cluster(), 'variable:5050');
  assert.equal(await cluster({ context: 'b' }), 'named:5050');
  assert.equal(await cluster({ context: 'b', master: 'flag' }), 'flag:5050');
});

test('only what was given is in the connection, with secrets by path', async (t) => {
  const write = emptyHome(t);
  assert.deepEqual(await target({ master: 'm1' }), {
    cluster: 'm1:5050',
    connection: { master: 'm1' },
    framework: 'mesos-ts',
    readOnly: false,
  });
  const [zk, credential] = [write('zk', 'zk://ops:hunter2@z1/mesos\n'), write('credential', 'ops hunter2')];
  const { cluster, connection } = await target({ master: 'file://~/zk', credential: `file://${credential}` });
  assert.equal(cluster, 'zk://z1:2181/mesos');
  assert.deepEqual(connection, { master: `file://${zk}`, credential: { file: credential } });
});

test("Mesos's config gives credentials for its own master and its agents, and for no other", async (t) => {
  const write = emptyHome(t);
  const file = (process.env.MESOS_CLI_CONFIG = write(
    'cli.toml',
    'plugins = []\n[master]\naddress = "m1:5050"\nprincipal = "a"\nsecret = "b"\n[agent]\nssl = true\nssl_verify = false\nprincipal = "c"\nsecret = "d"\ntimeout = 5\n',
  ));
  const expected = {
    credential: { file, table: 'master' },
    agentCredential: { file, table: 'agent' },
    agentTls: { insecure: true },
  };
  assert.deepEqual((await target()).connection, { master: 'm1:5050', ...expected });
  assert.deepEqual((await target({ master: 'm1' })).connection, { master: 'm1', ...expected });
  assert.deepEqual((await target({ master: 'm2' })).connection, { master: 'm2' });
  write('cli.toml', 'broken');
  assert.deepEqual((await target({ master: 'm1' })).connection, { master: 'm1' });
  await assert.rejects(target(), /line 1.*not valid TOML/);
});

test('LIBPROCESS_SSL_* turn TLS on, and flags win over them', async (t) => {
  const write = emptyHome(t);
  const tls = async (options) => (await target({ master: 'm1', ...options })).connection.tls;
  Object.assign(process.env, {
    LIBPROCESS_SSL_CA_FILE: '/ca',
    LIBPROCESS_SSL_CERT_FILE: '/c',
    LIBPROCESS_SSL_KEY_FILE: '/k',
  });
  assert.equal(await tls(), undefined);
  process.env.LIBPROCESS_SSL_ENABLED = 'true';
  assert.deepEqual(await tls(), { caFile: '/ca', certFile: '/c', keyFile: '/k' });
  process.env.LIBPROCESS_SSL_VERIFY_SERVER_CERT = '0';
  assert.equal((await tls()).insecure, true);
  const pem = write('mine.pem', '');
  assert.deepEqual(await tls({ cacert: pem, cert: pem }), { caFile: pem, certFile: pem });
});

test("the older SSL_* count only beside SSL_ENABLED, and the system's CAs are no client certificate", async (t) => {
  emptyHome(t);
  const tls = async () => (await target({ master: 'm1' })).connection.tls;
  Object.assign(process.env, { SSL_CA_FILE: '/old', SSL_CERT_FILE: '/c', LIBPROCESS_SSL_ENABLED: '1' });
  assert.deepEqual(await tls(), {});
  delete process.env.LIBPROCESS_SSL_ENABLED;
  process.env.SSL_ENABLED = 'true';
  assert.deepEqual(await tls(), { caFile: '/old' });
  Object.assign(process.env, { SSL_KEY_FILE: '/k', LIBPROCESS_SSL_CA_FILE: '/new' });
  assert.deepEqual(await tls(), { caFile: '/new', certFile: '/c', keyFile: '/k' });
});

test('[agent] ssl = false and a context say how to reach agents', async (t) => {
  const write = emptyHome(t);
  write('.mesos/config.toml', '[master]\naddress = "m1"\nssl = true\n[agent]\nssl = false\n');
  const given = await target();
  assert.deepEqual(given.connection, { master: 'm1', tls: {}, agentScheme: 'http' });
  const kept = { cluster: given.cluster, framework: given.framework, connection: { master: 'm1', tls: {} } };
  assert.equal(settleTarget(kept, given, { hasFramework: true }), kept, 'a stored framework goes on working');
  assert.equal(settleTarget(kept, { ...given, update: true }, { hasFramework: true }).connection.agentScheme, 'http');

  write('config.yaml', 'contexts:\n  a:\n    master: m1\n    agentUrl: https://gw/agent/{id}\n');
  assert.equal((await target({ context: 'a' })).connection.agentUrl, 'https://gw/agent/{id}');
  await assert.rejects(target({ agentUrl: 'https://gw/{name}' }), { code: 'invalid', message: /knows only/ });
});

test("a context's settings hold, with paths counted from its file, and flags win", async (t) => {
  const write = emptyHome(t);
  const [credential, secretFile] = [write('ops.json', 'ops a'), write('secret', 'b')];
  const yaml =
    'contexts:\n  007:\n    master: m1\n    framework: 1.10\n    readOnly: "yes"\n    credential: ops.json\n    cert:\nui:\n  theme: [broken\n';
  write('config.yaml', Buffer.from(`\ufeff${yaml.replaceAll('\n', '\r\n')}`, 'utf16le'));
  const { framework, readOnly, connection } = await target({ context: '007' });
  assert.deepEqual(
    [framework, readOnly, connection],
    ['1.10', true, { master: 'm1', credential: { file: credential } }],
  );
  assert.deepEqual((await target({ context: '007', principal: 'me', secretFile })).connection.credential, {
    principal: 'me',
    secretFile,
  });
});

test('a bad config file is refused with its line, and without its secrets', async (t) => {
  const write = emptyHome(t);
  const bomb = Array.from({ length: 9 }, (_, n) => `  a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]\n`).join('');
  for (const [text, pattern] of [
    ['contexts:\n  a:\n    master: m1\n    readonly: true\n', /line 4: .*Did you mean 'readOnly'/],
    ['contexts:\n  a:\n    master: m1\n    readOnly: maybe\n', /line 4: readOnly is true or false/],
    ['contexts:\n  a:\n    master: m1\n    header: Authorization: hunter2\n', /line 4: .*not valid YAML/],
    ['contexts:\n  a:\n    framework: f\n', /line 2: .*needs a master/],
    ['contexts:\n  a:\n    master: m1\n    readOnly:\n', /line 4: readOnly is true or false/],
    ['contexts: [a]\n', /line 1: contexts must be/],
    ['context:\n  a: {}\n', /Did you mean 'contexts'/],
    ['version: 2\nnews: 1\n', /newer mesos-ts/],
    ['current: gone\n', /no context 'gone'/],
    [`contexts: ${'['.repeat(100_000)}`, /limit of 64/],
    [`ui:\n  a0: &a0 x\n${bomb}contexts:\n  a: { master: m1, header: *a9 }\n`, /alias/],
  ]) {
    write('config.yaml', text);
    await assert.rejects(
      target(),
      ({ message }) => pattern.test(message) && !/hunter2|\n/.test(message),
      text.slice(0, 60),
    );
  }
});

test('flags that do not go together, or name no usable file, are refused', async (t) => {
  const file = emptyHome(t)('file', 'ops secret');
  for (const [options, message] of [
    [{ principal: 'ops' }, /needs --secret-file/],
    [{ secretFile: file }, /needs --principal/],
    [{ credential: file, secretFile: file }, /not both/],
    [{ key: file }, /needs --cert/],
    [{ cacert: `${file}.missing` }, /--cacert: there is no such file/],
    [{ credential: '/dev/null' }, /regular file/],
    [{ framework: ' ' }, /framework's name/],
  ]) {
    await assert.rejects(target(Object.assign({ master: 'm1' }, options)), { code: 'invalid', message });
  }
});

test('the copy of the contexts follows every edit, and a damaged or unwritable one does no harm', async (t) => {
  const write = emptyHome(t);
  const copy = join(write.folder, 'cache/contexts.json');
  const use = (master, more = '') => write('config.yaml', `current: a\ncontexts:\n  a: { master: ${master}${more} }\n`);
  const cluster = async () => (await target()).cluster;
  use('m1');
  assert.equal(await cluster(), 'm1:5050');
  write('cache/contexts.json', readFileSync(copy, 'utf8').replace('m1', 'copied'));
  assert.equal(await cluster(), 'copied:5050');
  await assert.rejects(target({ context: 'aa' }), { code: 'not_found', message: /no context 'aa'/ });

  use('m2');
  assert.equal(await cluster(), 'm2:5050');
  use('m2', ', readonly: true');
  for (const _ of [1, 2]) await assert.rejects(target(), { message: /line 3: a context has no 'readonly'/ });
  use('m2');
  write('cache/contexts.json', '{"version": 1, "ke');
  assert.equal(await cluster(), 'm2:5050');

  rmSync(join(write.folder, 'cache'), { recursive: true });
  write('cache', 'not a folder');
  assert.equal(await cluster(), 'm2:5050');
});

test('a secret that is typed into a context is not copied', async (t) => {
  const write = emptyHome(t);
  for (const context of ["master: 'zk://ops:hush@z1/mesos'", "master: m1, header: 'Authorization: hush'"]) {
    write('config.yaml', `current: a\ncontexts:\n  a: { ${context} }\n`);
    assert.match(JSON.stringify(await target()), /hush/);
    assert.equal(existsSync(join(write.folder, 'cache')), false);
  }
});
