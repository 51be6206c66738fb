import type { Command } from 'commander';
import { taskStateNamed } from '../mesos/task-state-named.js';
import { shortState } from '../mesos/task-states.js';
import { MesosError } from '../util/errors.js';
import type { Cli } from './core/cli.js';
import { examples, reader } from './core/options.js';

export function register(program: Command, cli: Cli): void {
  program
    .command('wait')
    .description('Wait for a task to end, however it does, and print its state.')
    .argument('<task>', "a task's id, its name, or the end of its id")
    .option('--state <state>', 'wait for this state instead, and exit 1 if it ends without it', reader(taskStateNamed))
    .addHelpText('after', examples('wait web --state running --timeout 1m', 'wait backup --state finished'))
    .action(async (name: string, { state }: { state?: string }) => {
      const daemon = await cli.daemon();
      cli.progress({
        message: `Waiting for ${name} to ${state ? `reach the state ${shortState(state)}` : 'end'}…`,
      });
      const { task, reached } = await daemon.query('wait', { task: name, state }, { signal: cli.signal });
      if (cli.options.json) cli.printJson(task);
      else cli.print(cli.options.quiet ? task.id : task.state);
      if (!state || reached) return;
      const why = task.message ? `: ${task.message}` : '.';
      throw new MesosError('failed', `${task.name} ended as ${shortState(task.state)}, not ${shortState(state)}${why}`);
    });
}
