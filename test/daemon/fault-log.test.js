import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { scratchFiles } from '../support/fake-master.js';

const project = join(import.meta.dirname, '../..');

/** Starts a copy of the built daemon in which one of Node's functions throws, and gives its log. */
function logOfFault(t, broken, isCopied = () => true) {
  const write = scratchFiles(t);
  const dist = join(write.folder, 'my (old) tools/dist');
  cpSync(join(project, 'dist'), dist, { recursive: true, filter: isCopied });
  const preload = write('fault.js', `${broken} = () => { throw new TypeError('Broken'); };`);
  const args = ['--require', preload, join(dist, 'daemon.cjs'), write.folder];
  assert.equal(spawnSync(process.execPath, args, { timeout: 60_000 }).status, 1);
  return readFileSync(join(write.folder, 'daemon.log'), 'utf8');
}

/** The source text from the place of the log's first frame of ours to the end of that line. */
function firstSourceIn(log) {
  const [, file, line, column] = /[ (](src\/\S+\.ts):(\d+):(\d+)/.exec(log) ?? assert.fail(log);
  return readFileSync(join(project, file), 'utf8')
    .split('\n')
    [line - 1].slice(column - 1);
}

test('a stack trace in daemon.log names the file, line and column of the source', (t) => {
  const log = logOfFault(t, 'process.umask');
  assert.match(log, /TypeError: Broken/);
  assert.match(firstSourceIn(log), /^umask\(/);
  assert.doesNotMatch(log, /\.cjs:/);
});

test('so does a frame in code that the daemon shares with another program', (t) => {
  assert.match(firstSourceIn(logOfFault(t, "require('node:net').Server.prototype.listen")), /^listen\(/);
});

test('without the maps of its build, the daemon logs the stack as it is', (t) => {
  const log = logOfFault(t, 'process.umask', (path) => !path.endsWith('.map'));
  assert.match(log, /TypeError: Broken[^]*daemon\.cjs:\d+:\d+/);
});
