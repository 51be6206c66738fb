import type { Command } from 'commander';
import { parseMegabytes } from '../mesos/sizes.js';
import type { VolumeChoice } from '../rpc/disk-choice.js';
import type { Cli } from './core/cli.js';
import { actOrPlan, DRY_RUN } from './core/dry-run.js';
import { addList } from './core/list.js';
import { examples, reader } from './core/options.js';
import { DISK_SOURCE } from './core/disk-source.js';

interface CreateOptions extends VolumeChoice {
  size: number;
  role?: string;
}

const CREATE_EXAMPLE = 'volume create a1 data --size 2GB --role db';

export function register(program: Command, cli: Cli): void {
  const group = program
    .command('volume')
    .description('Persistent volumes: disk on an agent that outlives the tasks that use it.')
    .addHelpText('after', examples(CREATE_EXAMPLE, 'run --volume data:db -- ls db'));

  addList(group.command('list'), cli, 'volumes');

  group
    .command('create')
    .description('Create a volume, reserving its disk if need be.')
    .argument('<agent>', "an agent's id, the end of it, or its hostname")
    .argument('<name>', "the volume's id")
    .requiredOption(
      '--size <size>',
      'megabytes, or 512M, 2GB, 2Gi; a MOUNT disk of at least this size goes whole',
      reader(parseMegabytes),
    )
    .option('--role <role>', "the role that it is for (default: the framework's)")
    .option(...DISK_SOURCE)
    .option('--shared', 'let several tasks use it at once')
    .addHelpText('after', examples(CREATE_EXAMPLE, `${CREATE_EXAMPLE} --disk-source mount --shared`))
    .action(async (agent: string, id: string, { size, role, diskSource, shared }: CreateOptions) => {
      const { principal } = await cli.target();
      const input = { agent, id, megabytes: size, role, principal, diskSource, shared };
      cli.report(await cli.act('createVolume', input), [id]);
    });

  group
    .command('destroy')
    .description('Destroy a volume and its data. It asks first.')
    .argument('<volume>', "the volume's id")
    .option('--agent <agent>', 'its agent, where several have a volume of that id')
    .option(...DRY_RUN)
    .addHelpText('after', examples('volume destroy data'))
    .action((id: string, { agent, dryRun }: { agent?: string; dryRun?: boolean }) =>
      actOrPlan(cli, 'destroyVolume', { id, agent }, { dryRun, idsOf: () => [id] }),
    );
}
