import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { FileServer } from '../../src/daemon/file-server.js';

test("a runtime's URL outlasts the daemon and changes with the file, and an upload's does not last", async (t) => {
  const folder = (process.env.MESOS_TS_HOME = mkdtempSync(join(tmpdir(), 'files-')));
  t.after(() => rmSync(folder, { recursive: true }));
  const path = join(folder, 'node.tar.gz');
  const urlsOfOneLife = async (expected) => {
    const server = new FileServer(() => 'http://127.0.0.1:5050', assert.ifError);
    const urls = [await server.shareRuntime('task', path), await server.share('task', path)];
    for (const url of urls)
      assert.equal(await (await fetch(url, { headers: { connection: 'close' } })).text(), expected);
    server.release('task');
    await assert.rejects(fetch(urls[0]));
    return urls;
  };
  writeFileSync(path, 'one');
  const [first, second] = [await urlsOfOneLife('one'), await urlsOfOneLife('one')];
  assert.equal(first[0], second[0]);
  assert.notEqual(first[1], second[1]);
  writeFileSync(path, 'another');
  assert.notEqual((await urlsOfOneLife('another'))[0], first[0]);
});
