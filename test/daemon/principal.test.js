// With an Authorization header in place of a credential, we are not told who we are.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { OperatorClient } from '../../src/client/operator-client.js';
import { scratchCli } from '../support/cli.js';
import { testCluster } from '../support/cluster.js';
import { FaultyProxy } from '../support/proxy.js';

/** The proxy stands for a gateway that trades the token for the master's own credential. */
async function behindHeader(t, scheme) {
  const cluster = await testCluster();
  const { principal, secret } = cluster.connection.credential;
  const basic = `Basic ${Buffer.from(`${principal}:${secret}`).toString('base64')}`;
  const token = `Token ${'x'.repeat(basic.length - 'Token '.length)}`;
  const proxy = await FaultyProxy.start(cluster.url);
  proxy.onRequest = (piece) => {
    for (let at; (at = piece.indexOf(token)) >= 0;) piece.write(basic, at);
  };
  const cli = scratchCli().with({ MESOS_MASTER: proxy.address });
  const operator = new OperatorClient(cluster.connection);
  const header = ['--header', `Authorization: ${scheme === 'Basic' ? basic : token}`];
  t.after(async () => {
    await cli.run('stop');
    await Promise.all([operator.close(), proxy.close(), cli.close()]);
  });
  const reservers = async () => {
    const { agents } = (await operator.call({ type: 'GET_AGENTS' })).get_agents;
    return agents.flatMap((agent) => agent.total_resources.flatMap((each) => each.reservations?.[0].principal ?? []));
  };
  return { cli, header, principal, reservers };
}

for (const scheme of ['Basic', 'Token']) {
  test(`run --host, start --update and reserve work with a ${scheme} header`, async (t) => {
    const { cli, header, principal, reservers } = await behindHeader(t, scheme);
    await cli.succeeds('start', header);
    assert.equal((await cli.json('run --detach --host a2 -- sleep 600')).hostname, 'a2');
    await cli.succeeds('start --update --role web');
    await cli.succeeds('reserve a1 cpus:1');
    assert.deepEqual(await reservers(), [principal]);
    assert.equal((await cli.json('status')).warning, null);
  });
}

test('with no framework, reserve takes the Basic user name', async (t) => {
  const { cli, header, principal, reservers } = await behindHeader(t, 'Basic');
  await cli.succeeds('reserve a1 cpus:1 --role web', header);
  assert.deepEqual(await reservers(), [principal]);
});

test('with no framework and a token, reserve takes --principal', async (t) => {
  const { cli, header, principal, reservers } = await behindHeader(t, 'Token');
  await cli.fails(1, /principal/, 'reserve a1 cpus:1 --role web', header);
  await cli.succeeds('reserve a1 cpus:1 --role web --principal', [principal], header);
  assert.deepEqual(await reservers(), [principal]);
});
