// What Mesos is sent for an image or a terminal, and how its refusals are understood.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { refusal } from '../../src/client/refusals.js';
import { jobOf } from '../../src/commands/core/task-options.js';
import { groupOperationOf, taskInfoOf } from '../../src/framework/tasks/task-info.js';
import { findJobProblem } from '../../src/job/check.js';
import { agentLackIn, attachRefusalOf } from '../../src/mesos/container-refusals.js';
import { isExecDisabled } from '../../src/mesos/exec-refusal.js';
import { readRecording } from '../support/recordings.js';

const EXTRAS = { frameworkId: 'F', served: [] };
const recording = readRecording('clusterd/container-refusals');

const job = (words, options, warn = assert.fail) => jobOf(words, { cpus: 0.1, mem: 64, ...options }, warn);

function launchOf(spec, executor = 'command') {
  const task = { id: 't', name: 't', agentId: 'S0', index: 0, executor, resources: [] };
  return {
    spec,
    instances: 1,
    share: { ports: [31_000] },
    main: task,
    sidecars: (spec.sidecars ?? []).map(() => task),
  };
}

const sent = (spec) => taskInfoOf(launchOf(spec), EXTRAS, undefined);

test("only a named program has a value, so that both containerizers otherwise run the image's entrypoint", () => {
  for (const [containerizer, argv] of [
    ['mesos', ['ls', '-l']],
    ['docker', ['-l']],
  ]) {
    const invocation = (words, more) => {
      const { command, container } = sent(job(words, { image: 'library/greeter:2', containerizer, ...more }));
      assert.equal(container.type, containerizer.toUpperCase());
      return [command.shell, command.value, command.arguments];
    };
    assert.deepEqual(invocation([]), [false, undefined, undefined]);
    assert.deepEqual(invocation(['ls', '-l'], { entrypointArgs: true }), [false, undefined, ['ls', '-l']]);
    assert.deepEqual(invocation(['ls', '-l']), [false, 'ls', argv]);
  }
  assert.equal(job(['-v'], { image: 'host:5000/library/greeter:2', entrypointArgs: true }).id, 'greeter');
});

test('a shell waits for its programs only where they too get the SIGTERM', () => {
  const spec = { id: 'a', instances: 1, cpus: 1, mem: 32, cmd: 'serve' };
  const lineOf = (more, executor) => taskInfoOf(launchOf({ ...spec, ...more }, executor), EXTRAS).command.value;
  assert.match(lineOf(), /^trap .* TERM; serve$/);
  assert.equal(lineOf({ container: { type: 'DOCKER', image: 'a' } }), 'serve');
  assert.equal(lineOf({}, 'group'), 'serve');
});

test('options and fields that cannot work together say why', () => {
  for (const [words, options, pattern] of [
    [[], { image: 'i', interactive: true }, /-i needs a command/],
    [['a'], { image: 'i', interactive: true, entrypointArgs: true }, /-i needs a command/],
    [['a'], { entrypointArgs: true }, /--image IMAGE --entrypoint-args/],
    [['a'], { containerizer: 'docker' }, /Add --image/],
    [['a'], { image: 'i', containerizer: 'docker', tty: true }, /needs the Mesos containerizer/],
  ]) {
    assert.throws(() => job(words, options), pattern);
  }
  const image = job([], { image: 'i' });
  const problemOf = (fields) => findJobProblem({ ...image, ...fields })[1];
  for (const [fields, pattern] of [
    [{ input: '' }, /needs a command/],
    [{ entrypointArgs: ['a'], cmd: 'b' }, /cannot go with cmd/],
    [{ entrypointArgs: ['a'], container: undefined }, /Name an image/],
    [{ terminal: true, cmd: 'b', interactive: true }, /cannot go with interactive/],
  ]) {
    assert.match(problemOf(fields), pattern);
  }
});

test("-it is a terminal and no messages, and the image's own command on a terminal is warned of", () => {
  const spec = job(['bash'], { tty: true, interactive: true });
  assert.deepEqual([spec.interactive, sent(spec).container], [undefined, { type: 'MESOS', tty_info: {} }]);
  const warnings = [];
  job([], { tty: true, image: 'i' }, (line) => warnings.push(line));
  assert.match(warnings.join(), /^-t .* Ctrl-C ends the task/);
});

test("a group's bridge is its executor's, and its terminal is the main task's", () => {
  const container = { type: 'MESOS', image: 'i', network: 'BRIDGE' };
  const spec = { ...job(['sh'], { tty: true }), container, sidecars: [{ name: 'side', cmd: 'true' }] };
  const { executor, task_group } = groupOperationOf(launchOf(spec, 'group'), EXTRAS).launch_group;
  assert.equal(executor.container.network_infos[0].name, 'mesos-bridge');
  assert.deepEqual(
    task_group.tasks.map((task) => [task.container.network_infos, task.container.tty_info]),
    [
      [undefined, {}],
      [undefined, undefined],
    ],
  );
});

test("a real agent's failed launches say what it lacked", () => {
  const statuses = recording.flatMap(({ message }) => message?.update?.status ?? []);
  assert.deepEqual(
    statuses.map(({ message = '' }) => agentLackIn(message)),
    ['containerizer', 'bridge', 'bridge', undefined, undefined],
  );
});

test("a real agent's refusals to attach and to exec are told from one by its ACLs", () => {
  const replies = [...recording.filter(({ kind }) => kind === 'reply'), { status: 403, text: '', headers: {} }];
  const errors = replies.map((reply) => refusal({ kind: 'agent', url: 'http://a1', identity: {} }, reply));
  assert.deepEqual(errors.map(attachRefusalOf), ['no_terminal', undefined, undefined]);
  assert.deepEqual(errors.map(isExecDisabled), [false, true, false]);
});
