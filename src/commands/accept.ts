import type { Command } from 'commander';
import type { Cli } from './core/cli.js';
import { examples } from './core/options.js';
import { addTaskOptions, jobOf, type TaskOptions } from './core/task-options.js';

export function register(program: Command, cli: Cli): void {
  const command = program
    .command('accept')
    .description("Launch a task on an offer. It returns once the task has started, and prints the task's id.")
    .usage("<offer> [options] (-- PROGRAM ARG… | -c 'SHELL LINE' | --image IMAGE)")
    .argument('<offer>', "an offer's id, the end of it, or a hostname to get an offer from");
  addTaskOptions(command)
    .addHelpText('after', examples('accept a1 -i --name echo -- cat', "accept O7 --cpus 2 --mem 1G -c 'make test'"))
    .action(async (offer: string, words: string[], options: TaskOptions) => {
      const job = jobOf(words, options, (line) => cli.warn(line));
      const { task, message } = await cli.act('accept', { offer, job, executorUri: options.executorUri });
      if (cli.options.json) return cli.printJson(task);
      if (cli.forPeople) cli.inform(message);
      cli.print(task.id);
    });
}
