import type { Command } from 'commander';
import type { JobRow } from '../rpc/rows.js';
import type { CommandContext } from './core/context.js';
import { examples, parseWholeNumber } from './core/options.js';

export function register(program: Command, context: CommandContext): void {
  const report = (output: { job: JobRow; message: string }): void =>
    context.options.json ? context.printJson(output.job) : context.report(output, [output.job.name]);

  program
    .command('scale')
    .argument('<job>', "the job's name")
    .argument('<instances>', 'how many it should have')
    .addHelpText('after', examples('scale workers 20'))
    .action(async (job: string, instances: string) =>
      report(await context.act('scale', { job, instances: parseWholeNumber(instances) })),
    );

  program
    .command('cancel')
    .description('Unqueue a job and kill its tasks. It returns once they have ended.')
    .argument('<job>', "the job's name")
    .addHelpText('after', examples('cancel workers'))
    .action(async (job: string) => report(await context.act('cancel', { job })));
}
