// What a release stored beside the journal: the connection, an alias, the config file and the local cluster's files.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { waitFor } from '../support/wait.js';
import { ask } from './observe/handshake.js';
import { anonymous, frameworkFiles, otherAddressOf, restoredHome } from './support/home.js';
import { SchedulerDriver } from './support/library.js';
import { assertHolds, assertListed, fieldsOf, fieldStands, releases } from './support/releases.js';

for (const release of releases()) {
  const { name, json, listing } = release;
  const { principal, secret } = json('state/local-credential.json');
  const { frameworkId } = json('state/connection.json');

  async function open(t, files) {
    const home = await restoredHome(release, files);
    t.after(home.close);
    return home;
  }

  async function assertReachedAsStored({ master }) {
    const call = await waitFor('a call', () => master.headers.find((headers) => headers['content-type']));
    const authorization = `Basic ${Buffer.from(`${principal}:${secret}`).toString('base64')}`;
    assertHolds(call, { authorization, 'x-team': 'red', 'content-type': 'application/json' });
  }

  test(`${name}: connection.json gives the credential, the header and the encoding`, async (t) => {
    const home = await open(t, frameworkFiles());
    await home.cli.ok('jobs');
    await assertReachedAsStored(home);
  });

  test(`${name}: an alias leads from another address to the same daemon`, async (t) => {
    const { cli, port } = await open(t, [...frameworkFiles(), 'other-address.alias']);
    const { pid } = await cli.json('status');
    assertHolds(await cli.json('status -m', [otherAddressOf(port)]), { pid, framework_id: frameworkId });
  });

  test(`${name}: config.yaml gives its contexts, and the current one is used`, async (t) => {
    const home = await open(t, ['config.yaml', 'local-credential.json']);
    const contexts = JSON.parse(anonymous(await home.bare.ok('context --json'), home));
    assertHolds({ contexts }, json('contexts.json'));
    await home.bare.fails(4, /./, 'agents');
    await assertReachedAsStored(home);
  });

  test(`${name}: config.yaml gives the UI its keys, columns and theme`, async (t) => {
    const { bare } = await open(t, [...frameworkFiles(), 'config.yaml']);
    const ui = bare.terminal([], { columns: 160, rows: 100 });
    try {
      await ui.sees('q quit');
      ui.type('2');
      await ui.sees(/STATE +NAME +HOST\n[^]*running +echo-0 +a1\n[^]*ctrl\+k kill/);
      const isMagenta = (x, y) => ui.cell(x, y).isFgPalette() && ui.cell(x, y).getFgColor() === 5;
      assert.ok(ui.lines.some((line, y) => Array.from(line).some((_, x) => isMagenta(x, y))));
      ui.type('?');
      await ui.sees(/\bl f2\b/);
    } finally {
      await ui.close();
    }
  });

  test(`${name}: the local cluster keeps its port and credential, and ends what the last one left`, async (t) => {
    const { bare, home, port, master, places } = await open(t, ['local-cluster.json', 'local-credential.json']);
    const [{ id, content }] = json('state/local-trees.json').trees;
    const leftOver = spawn('sleep', ['600'], { env: { PATH: process.env.PATH, [`MESOS_TS_TREE_${id}`]: '1' } });
    t.after(() => leftOver.kill());
    mkdirSync(join(home, 'local/trees'));
    // The recorded process id may be anybody's by now.
    writeFileSync(join(home, 'local/trees', id), content.replace(/^\d+/, leftOver.pid));
    master.close();

    const { url } = await bare.json('local up');
    assert.equal(url, `http://127.0.0.1:${port}`);
    await waitFor('the left-over process to end', () => leftOver.signalCode);
    const { masterIds } = json('state/local-cluster.json');
    assert.deepEqual(JSON.parse(readFileSync(places['local-cluster.json'], 'utf8')).masterIds.slice(0, -1), masterIds);
    const framework = { name: 'mesos-ts', id: { value: frameworkId } };
    const driver = new SchedulerDriver({ master: url, credential: { principal, secret } }, { framework });
    t.after(() => driver.abort());
    await assert.rejects(driver.start(), /Framework has been removed/);

    const [status, stop] = [
      await ask(join(home, 'local'), [{ method: 'status' }]),
      await ask(join(home, 'local'), [{ method: 'stop' }]),
    ];
    for (const [reply] of [status, stop])
      assertListed({ status: fieldsOf(reply) }, listing('surface/local-control.txt'), fieldStands);
  });
}
