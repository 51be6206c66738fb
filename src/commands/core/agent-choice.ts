// How operator actions name their agents: one by one, or by a filter.
import type { Command } from 'commander';
import { invalid } from '../../util/errors.js';
import { DRY_RUN } from './dry-run.js';

export interface ChoiceOptions {
  filter?: string;
  dryRun?: boolean;
}

export function addAgentChoice(command: Command): Command {
  return command
    .argument('[agent...]', "an agent's id, the end of it, or its hostname")
    .option('--filter <words>', "every agent for which these all hold, such as 'rack:r12'")
    .option(...DRY_RUN);
}

export function agentChoice(agents: string[], { filter }: ChoiceOptions): { agents: string[] } | { filter: string } {
  if (agents.length > 0 === (filter !== undefined)) throw invalid('Name the agents, or give --filter, but not both.');
  if (filter === undefined) return { agents };
  // An unset shell variable must not stand for the whole cluster.
  if (filter.trim() === '') throw invalid("The filter is empty. 'host:*' stands for every agent.");
  return { filter };
}
