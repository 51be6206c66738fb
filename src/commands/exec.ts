import { randomUUID } from 'node:crypto';
import type { Command } from 'commander';
import type { agent, ContainerID } from '../generated/types.js';
import { EXEC_FLAG, isExecDisabled } from '../mesos/exec-refusal.js';
import { exitCodeOfWaitStatus } from '../mesos/exit-codes.js';
import { codeOf, invalid, MesosError, messageOf } from '../util/errors.js';
import type { Cli } from './core/cli.js';
import { TaskLost } from './core/exit.js';
import { examples } from './core/options.js';
import { withSandbox, type TaskSandbox } from './sandbox/sandboxes.js';
import { converse, hasEnded, runningContainer, throwAsLost } from './sandbox/session.js';
import { ttyInfo } from './sandbox/session-input.js';

interface ExecOptions {
  interactive?: boolean;
  tty?: boolean;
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

function explainRefusal({ host, place }: TaskSandbox, error: unknown): unknown {
  if (isExecDisabled(error)) {
    return new MesosError('unauthorized', `The agent ${host} has exec turned off. Start it with ${EXEC_FLAG}.`);
  }
  if (!place.docker || codeOf(error) !== 'refused') return error;
  return new TaskLost(
    `The agent did not enter ${place.task.name}. Clusterd can enter a Docker task, but on Apache Mesos use 'docker exec' on ${host}. ${messageOf(error)}`,
  );
}

async function exec(cli: Cli, sandbox: TaskSandbox, words: string[], options: ExecOptions): Promise<number> {
  const { interactive = false, tty = false } = options;
  const parent = await runningContainer(sandbox);
  if (!parent) throw hasEnded(sandbox);
  const container_id = { value: randomUUID(), parent };
  const { agent: client, signal } = sandbox;
  const output = await client.output(launchCall(cli, container_id, words, tty), { signal }).catch((error: unknown) => {
    throw explainRefusal(sandbox, error);
  });
  await converse(cli, sandbox, { container_id, output, screen: cli.io.stdout, interactive, tty });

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
        (sandbox) => exec(cli, sandbox, words, options).catch(throwAsLost),
        true,
      );
    });
}
