// What commands say on a Mesos that is too old for them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { FEATURES, isOlder } from '../../src/mesos/versions.js';
import { followPage } from '../docs/follow-page.js';
import { readPage } from '../docs/markdown.js';
import { fakeCluster } from '../support/fake-agent.js';

test('versions compare by number, and an unknown one is not held back', () => {
  const versions = ['0.28.2', '1.8.1', '1.9.0', '1.9.0-rc1', '1.10.0', '2.0.0', 'custom', '', undefined];
  assert.deepEqual(
    versions.filter((version) => isOlder(version, '1.9')),
    ['0.28.2', '1.8.1'],
  );
});

test('the manual gives each call the version that the code does', () => {
  const rows = readPage('docs/versions.md').split('\n');
  for (const { since, calls } of Object.values(FEATURES)) {
    const need = `| ${since ? `Mesos ${since}` : 'Clusterd'} |`;
    for (const call of Object.values(calls).flat())
      assert.ok(
        rows.some((row) => row.includes(`\`${call}\``) && row.endsWith(need)),
        call,
      );
  }
});

test("the manual's worked example prints what it shows", (t) => followPage(t, 'docs/versions.md'));

test('on Mesos 1.8, a feature says which version it needs and sends nothing', async (t) => {
  const { cli, master } = await fakeCluster(t, { version: '1.8.1' });
  const needs = (what) => new RegExp(`need Mesos 1\\.9 or later for ${what}.*runs Mesos 1\\.8\\.1`);
  for (const operation of ['drain', 'deactivate', 'reactivate'])
    await cli.fails(1, needs(`agent ${operation}`), 'agent', operation, 'a1 --yes');
  await cli.fails(1, needs('agent drain'), 'agent drain a1 --dry-run');
  await cli.fails(1, needs('UPDATE_QUOTA'), 'call operator UPDATE_QUOTA --yes');

  await cli.ok('start --update --role old');
  await cli.ok('start --update --role old --hold 5s');
  await cli.fails(1, needs('start --update'), 'start --update --role new');
  const sent = ['DRAIN_AGENT', 'DEACTIVATE_AGENT', 'REACTIVATE_AGENT', 'UPDATE_QUOTA', 'UPDATE_FRAMEWORK'].flatMap(
    master.calls,
  );
  assert.deepEqual(sent, []);

  const [exec, features] = (await cli.json('--read-only doctor')).slice(-2);
  assert.deepEqual([exec.result, features.result], ['ok', 'warning']);
  assert.match(features.message, /^You need Mesos 1\.9 or later for: agent drain.*You need Clusterd for: resize/);
});

test('a master that is older than the oldest is named as such', async (t) => {
  const { cli } = await fakeCluster(t, { version: '1.4.3' });
  const tooOld = /runs Mesos 1\.4\.3, and the oldest that mesos-ts works with is 1\.5/;
  const doctor = await cli.run('--read-only doctor');
  assert.equal(doctor.code, 1);
  assert.match(doctor.stderr, tooOld);
  await cli.fails(1, tooOld, 'agent drain a1 --yes');
  assert.match((await cli.succeeds('start')).stderr, tooOld);
});
