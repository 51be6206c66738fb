import type { Command } from 'commander';
import type { Quantities } from '../mesos/quantities.js';
import { parseQuantities } from '../mesos/resource-text.js';
import { invalid } from '../util/errors.js';
import type { Cli } from './core/cli.js';
import { actOrPlan, DRY_RUN } from './core/dry-run.js';
import { examples, reader } from './core/options.js';

interface QuotaOptions {
  guarantee?: Quantities;
  force?: boolean;
  dryRun?: boolean;
}

const SET_EXAMPLE = "quota set batch 'cpus:18;mem:64G'";
const FORCE = ['--force', 'even if the role has more than a limit, or the cluster less than all guarantees'] as const;

export function register(program: Command, cli: Cli): void {
  const group = program
    .command('quota')
    .description("Change a role's limits and guarantees. Each change asks first, and 'roles' lists them.")
    .addHelpText('after', examples(SET_EXAMPLE, 'quota remove batch'));

  group
    .command('set')
    .description('Set limits or guarantees, and keep those that are not named.')
    .argument('<role>', "the role's name")
    .argument('[limits]', "the most that it may have: 'cpus:18;mem:64G'")
    .option(
      '--guarantee <resources>',
      'what Mesos keeps back from other roles for it; 0 ends one',
      reader(parseQuantities),
    )
    .option(...FORCE)
    .option(...DRY_RUN)
    .addHelpText('after', examples(SET_EXAMPLE, 'quota set web --guarantee cpus:4'))
    .action((role: string, text: string | undefined, { guarantee, force, dryRun }: QuotaOptions) => {
      if (text === undefined && !guarantee)
        throw invalid(`Give a limit or --guarantee, as in: mesos-ts ${SET_EXAMPLE}.`);
      const input = {
        role,
        limits: text === undefined ? undefined : parseQuantities(text),
        guarantees: guarantee,
        force,
      };
      return actOrPlan(cli, 'setQuota', input, { dryRun, idsOf: () => [role] });
    });

  group
    .command('remove')
    .description('Remove the whole quota, or the limits and guarantees of some resources.')
    .argument('<role>', "the role's name")
    .argument('[resource...]', 'such as cpus (default: all)')
    .option(...FORCE)
    .option(...DRY_RUN)
    .addHelpText('after', examples('quota remove batch', 'quota remove batch mem'))
    .action((role: string, names: string[], { force, dryRun }: QuotaOptions) =>
      actOrPlan(cli, 'removeQuota', { role, names, force }, { dryRun, idsOf: () => [role] }),
    );
}
