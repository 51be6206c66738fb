// The built program, run as users run it, with a scratch home and a local cluster for each test file.
// MESOS_TS_TEST_MASTER names a real master instead. Tests marked `localOnly` are then skipped.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before } from 'node:test';
import { fileURLToPath } from 'node:url';
import { Terminal } from './terminal.js';
import { isAlive, waitFor } from './wait.js';

export const BIN = fileURLToPath(new URL('../../bin/mesos-ts.js', import.meta.url));

const REAL_MASTER = process.env.MESOS_TS_TEST_MASTER;
const PATIENCE_MS = 120_000;

/** Options for a test that injects a fault, acts as an operator, or counts on the local cluster's agents. */
export const localOnly = { skip: REAL_MASTER ? 'it needs the local cluster' : false };

/** Arguments are a list, or a line that is split at spaces. */
const wordsOf = (args) => args.flatMap((arg) => (Array.isArray(arg) ? arg : arg.split(' ')));

/** A command that may still be running. */
class Running {
  stdout = '';
  stderr = '';

  constructor(words, options) {
    this.child = spawn(process.execPath, [BIN, ...words], { ...options, timeout: PATIENCE_MS, killSignal: 'SIGKILL' });
    this.child.stdout.setEncoding('utf8').on('data', (text) => (this.stdout += text));
    this.child.stderr.setEncoding('utf8').on('data', (text) => (this.stderr += text));
    this.child.stdin.on('error', () => {});
    this.ended = new Promise((resolve) => {
      this.child.once('close', (code, signal) => resolve({ code, signal, stdout: this.stdout, stderr: this.stderr }));
    });
  }

  prints(pattern) {
    return waitFor(`the command to print ${pattern}`, () => pattern.exec(this.stdout));
  }

  stop(signal = 'SIGTERM') {
    this.child.kill(signal);
    return this.ended;
  }
}

export class Cli {
  /** Every client of one home shares `shared`: what must be cleaned up. */
  constructor(home, env, shared = { frameworks: new Set(), running: new Set() }) {
    Object.assign(this, { home, env, shared });
    if (env.MESOS_TS_FRAMEWORK) shared.frameworks.add(env.MESOS_TS_FRAMEWORK);
  }

  /** The same, with these environment variables changed. */
  with(env) {
    return new Cli(this.home, { ...this.env, ...env }, this.shared);
  }

  /** The same, for another framework. */
  as(framework) {
    return this.with({ MESOS_TS_FRAMEWORK: REAL_MASTER ? `${framework}-${process.pid}` : framework });
  }

  /** Writes a file into the commands' working folder, and gives its path. */
  file(name, content) {
    const path = join(this.home, name);
    writeFileSync(
      path,
      typeof content === 'string' || content instanceof Uint8Array ? content : JSON.stringify(content),
    );
    return path;
  }

  /** Each argument is a line of words, or a list of words to keep as they are: `spawn('run -c', ['echo hi'])`. */
  spawn(...args) {
    const running = new Running(wordsOf(args), { env: this.env, cwd: this.home });
    this.shared.running.add(running);
    void running.ended.then(() => this.shared.running.delete(running));
    return running;
  }

  /** Gives `{ code, stdout, stderr }`, having written `input` to the command's stdin. */
  feed(input, ...args) {
    const running = this.spawn(...args);
    running.child.stdin.end(input);
    return running.ended;
  }

  run(...args) {
    return this.feed('', ...args);
  }

  /** Expects exit code 0, and gives `{ stdout, stderr }`. */
  async succeeds(...args) {
    const result = await this.run(...args);
    assert.equal(result.code, 0, `mesos-ts ${wordsOf(args).join(' ')} exited ${result.code}: ${result.stderr}`);
    return result;
  }

  /** Expects exit code 0, and gives stdout without its last line end. */
  async ok(...args) {
    return (await this.succeeds(...args)).stdout.replace(/\n$/, '');
  }

  async json(...args) {
    return JSON.parse(await this.ok('--json', ...args));
  }

  /** The objects of a stream, such as `events`. */
  async jsonLines(...args) {
    return (await this.ok('--json', ...args)).split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));
  }

  /** Expects that exit code, no data, and a last line on stderr that matches. Gives stderr. */
  async fails(code, pattern, ...args) {
    const result = await this.run(...args);
    const story = `mesos-ts ${wordsOf(args).join(' ')} exited ${result.code}: ${result.stderr}`;
    assert.equal(result.code, code, story);
    assert.match(result.stderr.trimEnd().split('\n').at(-1), pattern, story);
    assert.doesNotMatch(result.stderr, /\bat .*:\d+:\d+/, 'no stack trace');
    assert.equal(result.stdout, '');
    return result.stderr;
  }

  /** Lists again and again until a row passes `test`, and gives that row. */
  async row(list, test) {
    let rows;
    const find = async () => (rows = await this.json(list)).find(test);
    return waitFor(`a row of '${list}'`, find, { interval: 100 }).catch((error) => {
      throw new Error(`${error.message} that passes ${test}. There are: ${JSON.stringify(rows)}`, { cause: error });
    });
  }

  terminal(args, options) {
    return new Terminal([process.execPath, BIN, ...wordsOf([args])], { env: this.env, cwd: this.home, ...options });
  }

  /** Ends whatever was started in this home, and removes it. */
  async close() {
    await Promise.all([...this.shared.running].map((running) => running.stop('SIGKILL')));
    for (const name of REAL_MASTER ? this.shared.frameworks : []) {
      await this.run('teardown --yes --timeout 1m -F', [name]);
      await this.run('stop --timeout 1m -F', [name]);
    }
    const { stdout } = await this.run('local status --json');
    await this.succeeds('local down');
    const pid = stdout && JSON.parse(stdout).pid;
    if (pid) await waitFor('the local cluster to end', () => !isAlive(pid));
    rmSync(this.home, { recursive: true, force: true });
  }
}

/** A home of its own, with no master named and none of the user's settings. The caller closes it. */
export function scratchCli() {
  const home = mkdtempSync(join(tmpdir(), 'mesos-ts-test-'));
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(MESOS_|LIBPROCESS_|NODE_|NO_COLOR$|FORCE_COLOR$|CI$)/.test(name),
  );
  return new Cli(home, { ...Object.fromEntries(inherited), MESOS_TS_HOME: home, HOME: home });
}

/** For the top of a test file. `up` is more options for `local up`. */
export function useCli({ up = [] } = {}) {
  const cli = scratchCli()
    .with({ MESOS_MASTER: REAL_MASTER ?? 'local' })
    .as('mesos-ts');
  // A real master's credential is wherever the user keeps it.
  if (REAL_MASTER) cli.env.MESOS_CLI_CONFIG = process.env.MESOS_CLI_CONFIG ?? `${process.env.HOME}/.mesos/config.toml`;
  else before(() => cli.succeeds('local up', up));
  after(() => cli.close());
  return cli;
}
