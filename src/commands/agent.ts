import type { Command } from 'commander';
import { addAgentChoice, agentChoice, type ChoiceOptions } from './core/agent-choice.js';
import type { Cli } from './core/cli.js';
import { actOrPlan } from './core/dry-run.js';
import { duration, examples } from './core/options.js';
import { addLogOptions, type LogOptions } from './sandbox/log-options.js';

const OPERATIONS = [
  ['drain', 'Kill every task on the agents gracefully, and let no new task start there.'],
  ['deactivate', 'Let no new task start on the agents. Their tasks keep running.'],
  ['reactivate', 'Let tasks start again on deactivated or drained agents.'],
  ['gone', 'Tell the master that the agents and their tasks are gone for good. This cannot be undone.'],
] as const;

interface AgentOptions extends ChoiceOptions {
  maxGrace?: number;
  wait?: boolean;
}

export function register(program: Command, cli: Cli): void {
  const group = program
    .command('agent')
    .description("Read an agent's log, take agents out of service, or put them back. Each change asks first.")
    .addHelpText('after', examples('agent drain --filter rack:r12 --max-grace 5m --wait', 'agent reactivate a1'));

  addLogOptions(group.command('logs').argument('<agent>', 'a hostname or an id'))
    .description("Print or follow an agent's own log. The agent needs --log_dir.")
    .addHelpText('after', examples('agent logs a1 -f --lines 20', 'agent logs a1 --grep web.baeba67a71'))
    .action(async (agent: string, options: LogOptions) =>
      (await import('./sandbox/print-server-log.js')).printServerLog(cli, agent, options),
    );

  for (const [operation, description] of OPERATIONS) {
    const command = addAgentChoice(group.command(operation))
      .description(description)
      .addHelpText('after', examples(`agent ${operation} a1 a2`, `agent ${operation} --filter rack:r12 --dry-run`))
      .action((agents: string[], options: AgentOptions) => {
        const { maxGrace: maxGraceMs, wait, dryRun } = options;
        const input = { ...agentChoice(agents, options), operation, maxGraceMs, wait };
        return actOrPlan(cli, 'agent', input, { dryRun, idsOf: (output) => output.agent_ids });
      });
    if (operation !== 'drain') continue;
    command
      .option('--max-grace <duration>', 'the longest that any task gets to stop', duration)
      .option('--wait', 'return once the master says that the agents are drained');
  }
}
