import type { Command } from 'commander';
import type { Cli } from './core/cli.js';
import { DRY_RUN_OF_KILLS, listTasksAtStake } from './core/dry-run.js';
import { addList } from './core/list.js';
import { examples } from './core/options.js';

const ANSWERS = {
  accept: "Give the resources back. A job's tasks are replaced elsewhere first, then killed gracefully.",
  decline: 'Tell the cluster that the tasks should stay. It may still take them.',
} as const;

export function register(program: Command, cli: Cli): void {
  const preemptions = addList(program.command('preemptions'), cli, 'preemptions').description(
    'List what the cluster wants back. A strict preemption happens anyway; a negotiable one asks.',
  );

  for (const answer of ['accept', 'decline'] as const) {
    const command = preemptions.command(answer);
    if (answer === 'accept') command.option(...DRY_RUN_OF_KILLS);
    command
      .description(ANSWERS[answer])
      .argument('<preemption>', 'its id, the end of it, or its hostname')
      .addHelpText('after', examples(`preemptions ${answer} a1`))
      .action(async (preemption: string, { dryRun }: { dryRun?: boolean }) => {
        if (dryRun) return listTasksAtStake(cli, 'answerPreemption', { preemption, answer });
        const output = await cli.act('answerPreemption', { preemption, answer });
        if (cli.options.json) cli.printJson(output.preemption);
        else cli.report(output, [output.preemption.id]);
      });
  }
}
