import type { Command } from 'commander';
import { invalid, MesosError } from '../util/errors.js';
import type { Cli } from './core/cli.js';
import { examples } from './core/options.js';
import { exitCodeOf } from './core/task-exit.js';
import { DETACH_KEYS } from './sandbox/detach-keys.js';
import { withSandbox, type TaskSandbox } from './sandbox/sandboxes.js';
import { throwAsLost } from './sandbox/session.js';
import { joinTerminal } from './sandbox/task-terminal.js';

async function attach(cli: Cli, sandbox: TaskSandbox): Promise<number> {
  const joining = { screen: cli.io.stdout, fromStart: false, detachable: true };
  const outcome = await joinTerminal(cli, sandbox, joining).catch(throwAsLost);
  return outcome === 'detached' ? 0 : exitCodeOf(sandbox.task);
}

export function register(program: Command, cli: Cli): void {
  program
    .command('attach')
    .description(
      `Join the terminal of a task that was launched with one, and exit with the task's code. ${DETACH_KEYS} detaches, and leaves the task running.`,
    )
    .argument('<task>', 'a running task of any framework')
    .addHelpText('after', examples('attach shell'))
    .action(async (task: string) => {
      if ((await cli.target()).readOnly) {
        throw new MesosError('refused', 'attach can change anything in a task, and this client is read-only.');
      }
      if (!cli.io.stdin) throw invalid('attach needs the keyboard, which is not free here. Run it from a shell.');
      cli.exitCode = await withSandbox(await cli.daemon(), task, cli.signal, (sandbox) => attach(cli, sandbox), true);
    });
}
