// Against a real ZooKeeper: Debian's `zookeeper` package.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import net from 'node:net';
import { test } from 'node:test';
import { promisify } from 'node:util';
import zookeeper from 'node-zookeeper-client';
import { MasterConnection } from '../../src/client/connection.js';
import { OperatorClient } from '../../src/client/operator-client.js';
import { startLocalCluster } from '../../src/local/cluster.js';
import { scratchCli } from '../support/cli.js';
import { deadAddress, fakeMaster, listen, scratchFiles, watchedDriver } from '../support/fake-master.js';
import { waitFor } from '../support/wait.js';

const JAR = '/usr/share/java/zookeeper.jar';
const skip = !existsSync(JAR) && process.env.CI !== 'true' && 'ZooKeeper is not installed: apt-get install zookeeper';

async function startZooKeeper(t) {
  assert.ok(existsSync(JAR), 'CI must install the zookeeper package');
  const address = await deadAddress(t);
  const port = address.split(':')[1];
  let server;
  const stop = () => server.exitCode ?? server.signalCode ?? (server.kill('SIGKILL') && once(server, 'exit'));
  t.after(stop);
  const write = scratchFiles(t);
  const config = write(
    'zoo.cfg',
    `dataDir=${write.folder}\nclientPort=${port}\nclientPortAddress=127.0.0.1\nadmin.enableServer=false\n`,
  );
  const start = () => {
    const main = 'org.apache.zookeeper.server.ZooKeeperServerMain';
    server = spawn('java', ['-Xmx128m', '-XX:TieredStopAtLevel=1', '-cp', JAR, main, config], { stdio: 'ignore' });
    const serving = async () => {
      const socket = net.connect({ port, host: '127.0.0.1', signal: AbortSignal.timeout(2000) });
      socket.write('srvr');
      return /Mode: standalone/.test((await socket.toArray()).join(''));
    };
    return waitFor('ZooKeeper', serving, { interval: 200 });
  };
  await start();
  /** One operation, in a session of its own. */
  const act = async (operation, ...args) => {
    const client = zookeeper.createClient(address);
    client.connect();
    await promisify(client[operation])
      .call(client, ...args)
      .finally(() => client.close());
  };
  return { address, start, stop, act };
}

const info = ({ port }) =>
  Buffer.from(JSON.stringify({ address: { hostname: 'localhost', ip: '127.0.0.1', port }, port }));

async function leaderAt(master) {
  const connection = new MasterConnection({ master });
  try {
    await new OperatorClient(connection).call({ type: 'GET_VERSION' });
    return connection.leader;
  } finally {
    await connection.close();
  }
}

test('zk://', { skip }, async (t) => {
  const { address, start, stop, act } = await startZooKeeper(t);
  const [first, second, third] = [await fakeMaster(t), await fakeMaster(t), await fakeMaster(t)];
  await act('mkdirp', '/mesos/log_replicas');

  await t.test('a wrong path and an empty election each say so', async () => {
    await assert.rejects(leaderAt(`zk://${address}/other`), { code: 'unreachable', message: /Check the path/ });
    await assert.rejects(leaderAt(`zk://${address}/mesos`), { code: 'unreachable', message: /No master leads/ });
  });

  await t.test('the lowest json.info_ leads, whichever server answers', async () => {
    await act('create', '/mesos/json.info_0000000012', info(third));
    await act('create', '/mesos/json.info_0000000009', info(first));
    await act('create', '/mesos/json.info_0000000010', info(second));
    assert.equal(await leaderAt(`zk://${await deadAddress(t)},${address}/mesos`), `http://${first.address}`);
  });

  await t.test('a server may have an IPv6 address', async () => {
    const mapped = address.replace('127.0.0.1', '[::ffff:127.0.0.1]');
    assert.equal(await leaderAt(`zk://${mapped}/mesos`), `http://${first.address}`);
  });

  await t.test('the built program runs a task on a cluster that it finds there', async (t) => {
    const cluster = await startLocalCluster({ auth: false, agents: 1 });
    const cli = scratchCli();
    t.after(() => cli.close().finally(() => cluster.close()));
    await act('create', '/real');
    await act('create', '/real/json.info_0000000001', info({ port: Number(new URL(cluster.url).port) }));
    const master = `file://${cli.file('zk', `zk://${address}/real\n`)}`;
    assert.equal(await cli.ok('run --ephemeral -m', [master], '-- echo found'), 'found');
  });

  await t.test('a login opens a protected node, and shows in no error', async () => {
    const id = new zookeeper.Id('digest', `ops:${createHash('sha1').update('ops:hunter2').digest('base64')}`);
    await act('create', '/closed');
    await act('create', '/closed/json.info_0000000001', info(first), [new zookeeper.ACL(zookeeper.Permission.ALL, id)]);
    assert.equal(await leaderAt(`zk://ops:hunter2@${address}/closed`), `http://${first.address}`);
    await assert.rejects(
      leaderAt(`zk://ops:hunter3@${address}/closed`),
      ({ code, message }) => code === 'unauthorized' && !message.includes('hunter'),
    );
  });

  await t.test(
    'the watch moves a subscription from a deposed leader that keeps it open, also after ZooKeeper restarts',
    async (t) => {
      const { driver, seen } = watchedDriver(t, { master: `zk://${address}/mesos` });
      await driver.start();
      await act('remove', '/mesos/json.info_0000000009');
      await waitFor('the second master', () => seen.reregistered.length === 1 && first.openStreams().length === 0);
      assert.match(seen.disconnected[0].message, /no longer leads/);
      assert.equal(second.openStreams().length, 1);

      await stop();
      await driver.revive();
      await start();
      await act('remove', '/mesos/json.info_0000000010');
      await waitFor('the third master', () => third.openStreams().length === 1);
      assert.deepEqual(
        seen.disconnected.map(({ message }) => /no longer leads/.test(message)),
        [true, true],
      );
    },
  );
});

test('a server that is silent or is not ZooKeeper costs a bounded wait, and no socket stays open', async (t) => {
  let open = 0;
  const attempts = [undefined, Buffer.from([0, 0, 0, 1, 7]), Buffer.from([255, 255, 255, 252])].map(async (reply) => {
    const server = net.createServer((socket) => {
      open++;
      socket.on('close', () => open--).once('data', () => reply && socket.write(reply));
    });
    const { address } = await listen(t, server);
    await assert.rejects(leaderAt(`zk://${address}/mesos`), { code: 'unreachable', message: /Cannot reach ZooKeeper/ });
  });
  await Promise.all(attempts);
  await waitFor('the sockets to close', () => open === 0);
});
