import type { Command } from 'commander';
import { parseResources } from '../mesos/resource-text.js';
import type { DiskChoice } from '../rpc/disk-choice.js';
import { invalid } from '../util/errors.js';
import { addAgentChoice, agentChoice, type ChoiceOptions } from './core/agent-choice.js';
import type { Cli } from './core/cli.js';
import { DISK_SOURCE } from './core/disk-source.js';
import { actOrPlan } from './core/dry-run.js';
import { examples } from './core/options.js';

interface ReserveOptions extends ChoiceOptions, DiskChoice {
  resources?: string;
  role?: string;
}

export function register(program: Command, cli: Cli): void {
  for (const name of ['reserve', 'unreserve'] as const) {
    addAgentChoice(program.command(name))
      .usage('[options] [agent...] <resources>')
      .option('--resources <text>', "what to set aside or give back, unless it is the last argument: 'cpus:1;mem:512'")
      .option('--role <role>', "the role that they are for (default: the framework's)")
      .option(...DISK_SOURCE)
      .addHelpText(
        'after',
        examples(`${name} a1 'cpus:2;mem:1024' --role web`, `${name} --filter rack:r1 cpus:1 --role web`),
      )
      .action(async (words: string[], options: ReserveOptions) => {
        const agents = [...words];
        const resources = options.resources ?? (agents.at(-1)?.includes(':') ? agents.pop() : undefined);
        if (resources === undefined || parseResources(resources).length === 0) {
          throw invalid(`Say what to ${name}, as in: mesos-ts ${name} a1 'cpus:2;mem:1024'.`);
        }
        const choice = agentChoice(agents, options);
        const { principal } = await cli.target();
        const input = { ...choice, resources, role: options.role, principal, diskSource: options.diskSource };
        return actOrPlan(cli, name, input, options);
      });
  }
}
