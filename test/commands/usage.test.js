// The command line itself. Nothing here needs a cluster.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import { after, test } from 'node:test';
import { runCommandLine } from '../../src/commands/core/program.js';
import { COMMANDS } from '../../src/commands/registry.js';
import { scratchCli } from '../support/cli.js';

const cli = scratchCli();
after(() => cli.close());

/** In this process, which is quicker for the many lines that never get as far as a daemon. */
async function runHere(args) {
  const result = { stdout: '', stderr: '' };
  const into = (name) => new Writable({ write: (chunk, _, done) => ((result[name] += chunk), done()) });
  const io = { stdout: into('stdout'), stderr: into('stderr'), signal: new AbortController().signal };
  return Object.assign(result, { code: await runCommandLine(args, io, COMMANDS) });
}

test('the help lists every command, and the help of each has an example', async () => {
  const help = await cli.ok('--help');
  const pending = [...(await COMMANDS.all()).keys()].map((name) => [name]);
  for (const [name] of pending) assert.match(help, new RegExp(`^  ${name} `, 'm'));
  for (const path of pending) {
    const { code, stdout } = await runHere([...path, '--help']);
    assert.equal(code, 0, path.join(' '));
    assert.match(stdout, /^Examples?:\n {2}mesos-ts /m, path.join(' '));
    const subcommands = /^Commands:\n((?: .*\n)+)/m.exec(stdout)?.[1].match(/(?<=^ {2})[a-z-]+/gm) ?? [];
    pending.push(...subcommands.map((name) => [...path, name]));
  }
  assert.ok(pending.some((path) => path.join(' ') === 'agent drain'));
  assert.equal(await cli.ok('help agent drain'), await cli.ok('agent drain -h'));
  assert.match(await cli.ok('--version'), /^\d+\.\d+\.\d+$/);
});

const MISTAKES = [
  ['stauts', /no command 'stauts'\. Did you mean 'status'\?/],
  ['constructor', /no command 'constructor'/],
  ['agent drian a1', /drian.*drain/],
  ['tasks --flter x', /--flter.*--filter/],
  ['tasks surplus', /Too many arguments/],
  ['tasks --sort colour', /no column 'colour'.*name, state/],
  ['inspect', /Missing required argument 'id'/],
  ['status --timeout 5', /--timeout: '5' is not a duration/],
  ['run', /Say what to run/],
  ['run -c echo hi', /not both/],
  ['run --cpus -1 -- true', /--cpus: '-1' is not an amount/],
  ['run --mem lots -- true', /--mem: 'lots' is not a size/],
  ['run -e PATH -- true', /--env: 'PATH' is not KEY=VALUE/],
  ['run --ports 99999999999 -- true', /--ports/],
  ['run --name a/b -- true', /'a\/b'.*slash/],
  ['run --constraint rack:LIEK:r1 -- true', /LIEK/],
  ['run --upload /no/such/file -- true', /--upload.*no such file/],
  ['run --executor-id x -- true', /--executor-command/],
  ['run --ephemeral --detach -- true', /cannot --detach/],
  ['kill', /Say what to kill/],
  ['kill web --all', /in one way/],
  ['kill --filter= --yes', /filter is empty/],
  ['agent drain --filter= --yes', /filter is empty/],
  ['agent gone', /Name the agents/],
  ['decline', /Name the offers/],
  ['message web', /Give the text/],
  ['message web hi --file x', /not both/],
  ['message web --file /', /is a folder/],
  ['broadcast web x --reduce avg', /sum, min, max/],
  ['scale web many', /'many' is not a whole number/],
  ['wait web --state happy', /no state 'happy'/],
  ['events --type offers', /no event type 'offers'/],
  ['maintenance schedule a1', /--in/],
  ['reserve a1', /Say what to reserve/],
  ['call agent GET_STATE', /--agent/],
  ['\x1b[2J', /no command '\\x1b\[2J'/],
];

test('bad usage gets one line and exit code 2', async () => {
  for (const [line, pattern] of MISTAKES) {
    const { code, stdout, stderr } = await runHere(line.split(' '));
    assert.deepEqual([code, stdout], [2, ''], `${line}: ${stderr}`);
    assert.match(stderr, /^mesos-ts: [^\x00-\x1f]+\n$/, line);
    assert.match(stderr, pattern, line);
  }
});

test('without a terminal, the UI points to the subcommands', async () => {
  await cli.fails(2, /terminal.*--help/, []);
  await cli.fails(2, /terminal.*--help/, '-m local ui');
});

test('with no master named, a subcommand starts nothing', async () => {
  await cli.fails(2, /--master/, 'run -- true');
  await cli.ok('stop -m local');
  assert.equal((await cli.json('local down')).stopped, false);
  assert.ok(!existsSync(join(cli.home, 'frameworks')));
});
