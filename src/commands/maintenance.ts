import type { Command } from 'commander';
import { addAgentChoice, agentChoice, type ChoiceOptions } from './core/agent-choice.js';
import type { Cli } from './core/cli.js';
import { actOrPlan } from './core/dry-run.js';
import { addList } from './core/list.js';
import { duration, examples } from './core/options.js';

const OPERATIONS = [
  ['schedule', 'Announce a window, and ask frameworks to move their tasks. Other machines keep their windows.'],
  ['cancel', 'Take the machines out of the schedule.'],
  ['down', 'Begin the maintenance: the agents shut down, and their tasks are lost.'],
  ['up', 'End the maintenance, so that the agents may register again.'],
] as const;

export function register(program: Command, cli: Cli): void {
  const group = program
    .command('maintenance')
    .description('Plan and carry out the maintenance of machines. Each change asks first.')
    .addHelpText('after', examples('maintenance schedule a1 --in 2h --for 30m', 'maintenance list'));

  addList(group.command('list'), cli, 'maintenance');

  for (const [operation, description] of OPERATIONS) {
    const scheduling = operation === 'schedule';
    const command = addAgentChoice(group.command(operation))
      .description(description)
      .addHelpText('after', examples(`maintenance ${operation} a1${scheduling ? ' --in 2h --for 30m' : ''}`))
      .action((agents: string[], options: ChoiceOptions & { in?: number; for?: number }) => {
        const input = { ...agentChoice(agents, options), operation, inMs: options.in, forMs: options.for };
        return actOrPlan(cli, 'maintenance', input, options);
      });
    if (!scheduling) continue;
    command
      .requiredOption('--in <duration>', 'how long from now it begins', duration)
      .option('--for <duration>', 'how long it lasts (default: no end)', duration);
  }
}
