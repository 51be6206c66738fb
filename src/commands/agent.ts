import type { Command } from 'commander';
import { addAgentChoice, agentChoice, type ChoiceOptions } from './agent-choice.js';
import { actOrPlan } from './core/confirm.js';
import type { CommandContext } from './core/context.js';
import { duration, examples } from './core/options.js';

const OPERATIONS = [
  ['drain', 'Kill every task on the agents gracefully, and offer them no more.'],
  ['deactivate', 'Offer the agents no more. Their tasks run on.'],
  ['reactivate', 'Offer deactivated or drained agents again.'],
  ['gone', 'Declare the agents gone for good, with their tasks. It cannot be undone.'],
] as const;

interface AgentOptions extends ChoiceOptions {
  maxGrace?: number;
  wait?: boolean;
}

export function register(program: Command, context: CommandContext): void {
  const group = program
    .command('agent')
    .description('Take agents out of service, or put them back. Each of these asks first.')
    .addHelpText('after', examples('agent drain --filter rack:r12 --max-grace 5m --wait', 'agent reactivate a1'));

  for (const [operation, description] of OPERATIONS) {
    const command = addAgentChoice(group.command(operation))
      .description(description)
      .addHelpText('after', examples(`agent ${operation} a1 a2`, `agent ${operation} --filter rack:r12 --dry-run`))
      .action((agents: string[], options: AgentOptions) => {
        const { maxGrace: maxGraceMs, wait, dryRun } = options;
        const input = { ...agentChoice(agents, options), operation, maxGraceMs, wait };
        return actOrPlan(context, 'agent', input, { dryRun, idsOf: (output) => output.agent_ids });
      });
    if (operation !== 'drain') continue;
    command
      .option('--max-grace <duration>', "the most that any task's grace period may be", duration)
      .option('--wait', 'return once the agents are drained');
  }
}
