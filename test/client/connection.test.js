import assert from 'node:assert/strict';
import http from 'node:http';
import net from 'node:net';
import { networkInterfaces } from 'node:os';
import { describe, test } from 'node:test';
import { AgentClient, agentUrl } from '../../src/client/agent-client.js';
import { MasterConnection } from '../../src/client/connection.js';
import { HttpClient } from '../../src/client/http/http-client.js';
import { proxyFor } from '../../src/client/http/proxy.js';
import { OperatorClient } from '../../src/client/operator-client.js';
import { makeCertificates } from '../support/certificates.js';
import { basic, deadAddress, fakeMaster, listen, scratchFiles, watchedDriver } from '../support/fake-master.js';

function connect(t, options) {
  const connection = new MasterConnection(options);
  t.after(() => connection.close());
  return connection;
}

/** The port of the master that answers. */
async function answering(connection) {
  const reply = await new OperatorClient(connection).call({ type: 'GET_VERSION' });
  return Number(reply.get_version.version_info.version);
}

const redirecting = (t, location, options) =>
  fakeMaster(t, {
    ...options,
    intercept: ({ path }, response) => response.writeHead(307, { location: location(path) }).end(),
  });

const demanding = (expected) => (request, response) =>
  request.headers.authorization !== expected() && response.writeHead(401).end('401 Unauthorized.');

describe('finding the leader', () => {
  const LOCATIONS = {
    '//host:port': (address) => `//${address}`,
    '//host:port/master/path': (address, path) => `//${address}/master${path}`,
    'a full URL': (address, path) => `http://${address}${path}`,
  };
  for (const [form, location] of Object.entries(LOCATIONS)) {
    test(`every kind of call follows a 307 to ${form}, with its body and credential`, async (t) => {
      const leader = await fakeMaster(t, { intercept: demanding(() => basic('ops:pw')) });
      const redirect = ({ path }, response) =>
        response.writeHead(307, { location: location(leader.address, path) }).end();
      const follower = await fakeMaster(t, { intercept: redirect });
      const options = { master: follower.address, credential: { principal: 'ops', secret: 'pw' } };
      const connection = connect(t, options);
      assert.equal(await answering(connection), leader.port);
      assert.equal(connection.leader, `http://${leader.address}`);
      assert.equal((await new OperatorClient(connect(t, options)).subscribe().next()).value.type, 'SUBSCRIBED');
      await watchedDriver(t, options).driver.start();
      assert.equal(leader.calls('SUBSCRIBE')[1].subscribe.framework_info.principal, 'ops');

      follower.intercept = undefined;
      const { driver } = watchedDriver(t, options);
      await driver.start();
      follower.intercept = redirect;
      await driver.decline(['offer']);
      assert.equal(leader.calls('DECLINE')[0].decline.offer_ids[0].value, 'offer');
      assert.deepEqual(new Set(leader.requests.map(({ path }) => path)), new Set(['/api/v1', '/api/v1/scheduler']));
    });
  }

  test('a circle of redirects ends after five', async (t) => {
    const master = await redirecting(t, (path) => path);
    await assert.rejects(answering(connect(t, { master: master.address })), {
      code: 'unreachable',
      message: /5 redirects/,
    });
    assert.equal(master.requests.length, 6);
  });

  test('a list is tried past dead masters, those with no leader, and those that point at a dead one', async (t) => {
    const dead = await deadAddress(t);
    const leaderless = await fakeMaster(t, {
      intercept: (_request, response) => response.writeHead(503).end('No leader elected'),
    });
    const stale = await redirecting(t, () => `//${dead}`);
    const [leader, heir] = [await fakeMaster(t), await fakeMaster(t)];
    const connection = connect(t, {
      master: `${dead}, ${leaderless.address},${stale.address},master@${leader.address},${heir.address}`,
    });
    await new OperatorClient(connection).call({ type: 'MARK_AGENT_GONE' });
    assert.equal(await answering(connection), leader.port);
    assert.equal(leaderless.requests.filter(({ call }) => call).length, 1, 'the leader is remembered');
    leader.close();
    assert.equal(await answering(connection), heir.port);
    heir.close();
    await assert.rejects(answering(connection), { code: 'unreachable', message: /None of 5 addresses/ });
  });

  test('a change that may have been made is not sent to another master', async (t) => {
    const crashing = await fakeMaster(t, { intercept: (_request, response) => response.destroy() });
    const other = await fakeMaster(t);
    const connection = connect(t, { master: `${crashing.address},${other.address}` });
    await assert.rejects(new OperatorClient(connection).call({ type: 'MARK_AGENT_GONE' }), { code: 'unreachable' });
    assert.deepEqual(other.calls('MARK_AGENT_GONE'), []);
    assert.equal(await answering(connection), other.port);
  });

  test('file:// holds an address, and a wrong file is not quoted', async (t) => {
    const [master, file] = [await fakeMaster(t), scratchFiles(t)];
    const path = file('master', `\ufeff# ours\r\n${await deadAddress(t)}\r\n${master.address}\r\n`);
    assert.equal(await answering(connect(t, { master: `file://${path}` })), master.port);
    assert.throws(
      () => new MasterConnection({ master: `file://${file('credential', 'ops hunter2')}` }),
      ({ code, message }) => code === 'invalid' && !message.includes('hunter2'),
    );
  });

  const hasIpv6 = Object.values(networkInterfaces())
    .flat()
    .some(({ address }) => address === '::1');
  test('IPv6', { skip: !hasIpv6 && 'this machine has no ::1' }, async (t) => {
    const master = await fakeMaster(t, { host: '::1' });
    assert.equal(await answering(connect(t, { master: master.address })), master.port);
  });

  test("an agent's URL comes from its pid, and over TLS from its name", (t) => {
    const [plain, secure] = [connect(t, { master: 'm' }), connect(t, { master: 'https://m' })];
    assert.equal(agentUrl(plain, 'slave(1)@10.0.0.5:5051', 'a1'), 'http://10.0.0.5:5051');
    assert.equal(agentUrl(plain, 'slave(1)@fd00::5:5051'), 'http://[fd00::5]:5051');
    assert.equal(agentUrl(secure, 'slave(1)@10.0.0.5:5051', 'a1'), 'https://a1:5051');
    assert.throws(() => agentUrl(secure, 'slave(1)@10.0.0.5:5051', 'a1/x?'), { code: 'invalid' });
  });

  const http200 = (type, body) =>
    http.createServer((_request, response) => response.writeHead(200, { 'content-type': type }).end(body));
  const IMPOSTORS = {
    'a web site': () => http200('text/html', '<html>'),
    'another API': () => http200('application/json', '{}'),
    'a page with no type': () => http.createServer((_request, response) => response.end('<html>')),
    'an empty reply': () => http.createServer((_request, response) => response.end()),
    'a 404': () => http.createServer((_request, response) => response.writeHead(404).end()),
    'a login page': () =>
      http.createServer((_request, response) => response.writeHead(302, { location: '/login' }).end()),
    ssh: () => net.createServer((socket) => socket.end('SSH-2.0-OpenSSH\r\n').resume()),
  };
  for (const [name, server] of Object.entries(IMPOSTORS)) {
    test(`${name} is told from a master in one line`, async (t) => {
      const options = { master: (await listen(t, server())).address };
      const expected = {
        code: 'protocol',
        message: /^[^\n]*(is not a Mesos master|does not speak HTTP)[^\n]*Check the[^\n]*$/,
      };
      await assert.rejects(answering(connect(t, options)), expected);
      await assert.rejects(watchedDriver(t, options).driver.start(), expected);
    });
  }
});

describe('credentials', () => {
  test('a missing or wrong one is final, and named without its secret', async (t) => {
    const master = await fakeMaster(t, { intercept: demanding(() => basic('ops:right')) });
    await assert.rejects(answering(connect(t, { master: master.address })), {
      code: 'unauthorized',
      message: /--credential/,
    });
    await assert.rejects(
      watchedDriver(t, { master: `http://ops:hunter2@${master.address}` }).driver.start(),
      ({ code, message }) => code === 'unauthorized' && message.includes("'ops'") && !message.includes('hunter2'),
    );
    assert.equal(master.requests.length, 2);
  });

  test('files are read again after a 401, for every kind of call', async (t) => {
    let secret;
    const file = scratchFiles(t);
    const rotate = (next) => file('secret', `${(secret = next)}\n`);
    const master = await fakeMaster(t, { intercept: demanding(() => basic(`ops:${secret}`)) });
    const connection = connect(t, {
      master: master.address,
      credential: { principal: 'ops', secretFile: rotate('one') },
    });
    const { driver, seen } = watchedDriver(t, connection);
    await driver.start();
    rotate('two');
    assert.equal(await answering(connection), master.port);
    rotate('three');
    await Promise.all([driver.suppress(), driver.revive()]);
    assert.deepEqual(
      master.requests.slice(-2).map(({ call }) => call.type),
      ['SUPPRESS', 'REVIVE'],
    );
    assert.deepEqual(seen.disconnected, []);
  });

  test("a proxy's path prefix and header are kept, and the header's file is read again", async (t) => {
    const [file, certificates] = [scratchFiles(t), makeCertificates(scratchFiles(t).folder)];
    let token;
    const rotate = (next) => file('headers', `Authorization: ${(token = `token=${next}`)}\n`);
    const master = await fakeMaster(t, { tls: certificates.server, intercept: demanding(() => token) });
    const connection = connect(t, {
      master: `https://${master.address}/mesos/`,
      headerFile: rotate('one'),
      headers: { 'X-Team': 'ops' },
      tls: { caFile: certificates.caFile },
    });
    const { driver } = watchedDriver(t, connection);
    await driver.start();
    await driver.revive();
    rotate('two');
    await answering(connection);
    assert.deepEqual(
      master.requests.map(({ path, headers }) => `${path} ${headers['x-team']}`),
      ['/mesos/api/v1/scheduler ops', '/mesos/api/v1/scheduler ops', '/mesos/api/v1 ops', '/mesos/api/v1 ops'],
    );
  });

  test("an agent gets its own credential, or else the master's", async (t) => {
    const sent = [];
    const server = http.createServer((request, response) => sent.push(request.headers.authorization) && response.end());
    const url = `http://${(await listen(t, server)).address}`;
    const credential = { principal: 'master', secret: 'm' };
    for (const agentCredential of [{ principal: 'agent', secret: 'a' }, undefined]) {
      await new AgentClient(connect(t, { master: 'unused', credential, agentCredential }), url).call({
        type: 'PRUNE_IMAGES',
      });
    }
    assert.deepEqual(sent, [basic('agent:a'), basic('master:m')]);
  });
});

test('TLS', async (t) => {
  const { caFile, caKeyFile, certFile, keyFile, server } = makeCertificates(scratchFiles(t).folder);
  const open = await fakeMaster(t, { tls: server });
  const strict = await fakeMaster(t, { tls: { ...server, requestCert: true } });
  const plain = await fakeMaster(t);
  const ask = (master, tls) => answering(connect(t, { master, tls }));

  await t.test('a private CA, a client certificate and --insecure each let us in', async () => {
    assert.equal(await ask(open.address, { caFile }), open.port);
    assert.equal(await ask(open.address, { insecure: true }), open.port);
    assert.equal(await ask(strict.address, { caFile, certFile, keyFile }), strict.port);
  });

  await t.test('each failure names its cause and its flag', async () => {
    await assert.rejects(ask(`https://${open.address}`), /unknown authority.*--cacert/);
    await assert.rejects(ask(`localhost:${open.port}`, { caFile }), /for another name/);
    await assert.rejects(ask(strict.address, { caFile }), /client certificate.*--cert/);
    await assert.rejects(ask(`https://${plain.address}`), /does not speak TLS/);
    await assert.rejects(ask(open.address), /https:\/\//);
    await assert.rejects(ask(open.address, { caFile: keyFile }), { code: 'invalid', message: /holds no certificate/ });
    await assert.rejects(ask(open.address, { certFile, keyFile: caKeyFile }), /do not belong together/);
  });

  await t.test('a redirect keeps https, and never leaves it', async () => {
    const follower = await redirecting(t, () => `//${open.address}`, { tls: server });
    assert.equal(await ask(follower.address, { caFile }), open.port);
    const careless = await redirecting(t, () => `http://${plain.address}`, { tls: server });
    await assert.rejects(ask(careless.address, { caFile }), /in the clear/);
    assert.deepEqual(plain.requests, []);
  });

  await t.test('https goes through HTTPS_PROXY in a tunnel', async () => {
    const proxy = http.createServer().on('connect', ({ url, headers }, socket) => {
      if (url !== 'mesos.test:443' || headers['proxy-authorization'] !== basic('me:p@ss'))
        return socket.end('HTTP/1.1 407 No\r\n\r\n');
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(net.connect(open.port, '127.0.0.1').on('error', () => {})).pipe(socket);
    });
    const { address } = await listen(t, proxy);
    const through = (HTTPS_PROXY) => {
      const client = new HttpClient({ tls: { caFile }, proxyEnv: { HTTPS_PROXY } });
      return client.request(new URL('https://mesos.test/health'), {}).finally(() => client.close());
    };
    assert.equal((await through(`http://me:p%40ss@${address}`)).status, 202);
    assert.equal(open.requests.at(-1).headers['proxy-authorization'], undefined);
    await assert.rejects(through(address), /answered 407.*password/);
    await assert.rejects(through(await deadAddress(t)), /Cannot reach the proxy/);
  });
});

test('http goes through HTTP_PROXY by its whole URL', async (t) => {
  const proxy = await fakeMaster(t);
  const client = new HttpClient({ proxyEnv: { http_proxy: `me:pw@${proxy.address}` } });
  t.after(() => client.close());
  const url = new URL('http://mesos.test:5050/api/v1');
  await (await client.request(url, {})).text();
  assert.equal(await new Promise((resolve) => client.pipeline(url).post({}, Buffer.alloc(0), resolve)), undefined);
  assert.deepEqual(
    proxy.requests.map(({ path, headers }) => [path, headers.host, headers['proxy-authorization']]),
    Array(2).fill([url.href, 'mesos.test:5050', basic('me:pw')]),
  );
});

test('NO_PROXY names hosts, domains, ports and networks', () => {
  const direct = (url, NO_PROXY) => proxyFor(new URL(url), { HTTP_PROXY: 'proxy.test', NO_PROXY }) === undefined;
  for (const list of ['*', 'other, example.test', '.example.test', '*.EXAMPLE.test', 'm1.example.test:5050']) {
    assert.ok(direct('http://m1.example.test:5050', list), list);
  }
  for (const list of ['', 'ample.test', 'm1.example.test:80', '10.0.0.0/8', '10.0.0.0/99']) {
    assert.ok(!direct('http://m1.example.test:5050', list), list);
  }
  assert.ok(direct('http://10.1.2.3', '10.0.0.0/8') && !direct('http://11.1.2.3', '10.0.0.0/8'));
  assert.ok(
    direct('http://[fd00::1]', 'fd00::/8') && direct('http://[fd00::1]', 'fd00::1') && direct('http://127.0.0.1', ''),
  );
});

test('a stream that is quiet for an hour stays open, and calls pass it on another connection', async (t) => {
  const { default: undiciTimers } = await import('undici/lib/util/timers.js');
  const master = await fakeMaster(t);
  master.intercept = ({ path }, response) => path === '/quiet' && (master.quiet = response).write('1\na') !== undefined;
  const client = new HttpClient();
  t.after(() => client.close());
  const records = (await client.request(new URL(`http://${master.address}/quiet`), {})).records();
  await records.next();
  const next = records.next();
  for (let minute = 0; minute < 60; minute++) undiciTimers.tick(60_000);
  assert.equal((await client.request(new URL(`http://${master.address}/call`), {})).status, 202);
  master.quiet.write('1\nb');
  assert.equal(String((await next).value), 'b');
});
