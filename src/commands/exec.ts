import { randomUUID } from 'node:crypto';
import { ReadStream } from 'node:tty';
import type { Command } from 'commander';
import type { agent, ContainerID } from '../generated/types.js';
import { exitCodeOfWaitStatus } from '../mesos/exit-codes.js';
import { nestContainerIds } from '../mesos/ids.js';
import { shortState } from '../mesos/task-states.js';
import { codeOf, invalid, MesosError, messageOf } from '../util/errors.js';
import type { Cli } from './core/cli.js';
import { TaskLost } from './core/exit.js';
import { examples } from './core/options.js';
import { TaskOutput } from './sandbox/output.js';
import { withSandbox, type TaskSandbox } from './sandbox/sandboxes.js';
import { sessionInput, ttyInfo } from './sandbox/session-input.js';

interface ExecOptions {
  interactive?: boolean;
  tty?: boolean;
}

/** A new container inside the task's. */
async function nestedContainer(sandbox: TaskSandbox): Promise<ContainerID> {
  if (sandbox.task.state === 'TASK_STAGING' || sandbox.task.state === 'TASK_STARTING') {
    await sandbox.waitFor('TASK_RUNNING');
    await sandbox.refresh();
  }
  const { task, docker, container_ids } = sandbox.place;
  if (task.ended) throw new TaskLost(`${task.name} has ended (${shortState(task.state)}). 'ls' and 'logs' still work.`);
  if (docker) {
    throw new TaskLost(
      `${task.name} runs under the Docker containerizer, which has no exec. Use 'docker exec' on ${sandbox.host}.`,
    );
  }
  const parent = nestContainerIds(container_ids);
  if (!parent)
    throw new TaskLost(`The container of ${task.name} is not known: its state is ${shortState(task.state)}.`);
  // Reading a file first bounds the wait for a silent agent, which a launch cannot.
  await sandbox.read('stdout', 0, 0).catch((error: unknown) => {
    if (codeOf(error) === 'unreachable') throw error;
  });
  return { value: randomUUID(), parent };
}

function launchCall(cli: Cli, container_id: ContainerID, words: string[], tty: boolean): agent.Call {
  const variables = [{ name: 'TERM', value: process.env['TERM'] || 'xterm' }];
  return {
    type: 'LAUNCH_NESTED_CONTAINER_SESSION',
    launch_nested_container_session: {
      container_id,
      command: { shell: false, value: words[0], arguments: words, environment: tty ? { variables } : undefined },
      container: tty ? { type: 'MESOS', tty_info: ttyInfo(cli.io.stdout) } : undefined,
    },
  };
}

async function exec(cli: Cli, sandbox: TaskSandbox, words: string[], options: ExecOptions): Promise<number> {
  const { interactive = false, tty = false } = options;
  const { stdin, stdout, stderr } = cli.io;
  const container_id = await nestedContainer(sandbox);
  const { agent: client, signal } = sandbox;
  const events = await client.output(launchCall(cli, container_id, words, tty), { signal });

  // With a terminal, its escape sequences are what was asked for.
  const outputs = {
    STDOUT: new TaskOutput(stdout, cli.forPeople && !tty, signal),
    STDERR: new TaskOutput(stderr, (stderr.isTTY === true || cli.io.ui !== undefined) && !tty, signal),
  };
  const keyboard = interactive && tty && stdin instanceof ReadStream ? stdin.setRawMode(true) : undefined;
  const input = sessionInput(container_id, interactive ? stdin : undefined, tty ? stdout : undefined);
  client.input(input.calls, { signal }).catch((error: unknown) => {
    // Any other failure is a command that ended before it had read its input.
    if (interactive && codeOf(error) === 'unauthorized')
      cli.warn(`Input does not reach the command. ${messageOf(error)}`);
  });
  try {
    for await (const { data } of events) {
      if (data?.data && (data.type === 'STDOUT' || data.type === 'STDERR')) await outputs[data.type].write(data.data);
    }
  } finally {
    input.stop();
    keyboard?.setRawMode(false);
  }
  await Promise.all([outputs.STDOUT.end(), outputs.STDERR.end()]);

  const ending = (await client.call({ type: 'WAIT_CONTAINER', wait_container: { container_id } }, { signal }))
    ?.wait_container;
  if (ending?.exit_status !== undefined) return exitCodeOfWaitStatus(ending.exit_status);
  throw new TaskLost(`The command ended with no exit code: ${ending?.message ?? 'its container was destroyed'}.`);
}

export function register(program: Command, cli: Cli): void {
  program
    .command('exec')
    .argument('<task>', 'a running task of any framework')
    .argument('<program...>', 'what to run in its container, after --')
    .option('-i, --interactive', 'pass stdin on')
    .option('-t, --tty', 'give it a terminal')
    .addHelpText('after', examples('exec web -- ps aux', 'exec -it web -- sh', 'exec -i db -- psql < dump.sql'))
    .action(async (task: string, words: string[], options: ExecOptions) => {
      if ((await cli.target()).readOnly) {
        throw new MesosError('refused', 'exec can change anything in a task, and this client is read-only.');
      }
      if (!cli.io.stdin && (options.interactive || options.tty))
        throw invalid('-i and -t need the keyboard, which is not free here. Run this command from a shell.');
      cli.exitCode = await withSandbox(
        await cli.daemon(),
        task,
        cli.signal,
        (sandbox) =>
          exec(cli, sandbox, words, options).catch((error: unknown) => {
            const fromAgent = ['refused', 'not_found', 'unreachable'].includes(codeOf(error) ?? '');
            throw fromAgent ? new TaskLost(messageOf(error)) : error;
          }),
        true,
      );
    });
}
