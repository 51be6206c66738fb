import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { cachePath, compile, readBytecode } from '../../src/system/code-cache.js';

const project = join(import.meta.dirname, '../..');

test("this Node takes the build's bytecode", () => {
  for (const path of ['dist/cli.cjs', 'dist/ui.cjs'].map((file) => join(project, file))) {
    const source = readFileSync(path);
    assert.equal(compile(path, source, readBytecode(path, source)).cachedDataRejected, false);
  }
});

test('a command does the same when the bytecode is stale, cut short or missing', (t) => {
  const copy = mkdtempSync(join(tmpdir(), 'code-cache-'));
  t.after(() => rmSync(copy, { recursive: true }));
  for (const part of ['bin', 'dist']) cpSync(join(project, part), join(copy, part), { recursive: true });
  const help = () => execFileSync(process.execPath, [join(copy, 'bin/mesos-ts.js'), '--help'], { encoding: 'utf8' });
  const usual = help();
  const holder = readdirSync(join(copy, 'dist'))
    .map((name) => join(copy, 'dist', name))
    .find((path) => path.endsWith('.cjs') && readFileSync(path, 'utf8').includes('print ids only'));
  const source = readFileSync(holder, 'utf8');

  writeFileSync(holder, source.replace('print ids only', 'PRINT IDS ONLY'));
  assert.equal(help(), usual.replace('print ids only', 'PRINT IDS ONLY'));
  writeFileSync(holder, source);
  truncateSync(cachePath(holder), Buffer.byteLength(source) + 1000);
  assert.equal(help(), usual);
  rmSync(cachePath(holder));
  assert.equal(help(), usual);
});
