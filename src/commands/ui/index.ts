import type { Command } from 'commander';
import type { UiProgram } from '../../rpc/ui-host.js';
import { programPath } from '../../system/build.js';
import { invalid } from '../../util/errors.js';
import type { Cli } from '../core/cli.js';
import { examples } from '../core/options.js';
import { openUiHost } from './host.js';

async function open(cli: Cli): Promise<void> {
  const { io, options } = cli;
  if (io.ui) throw invalid("This is the UI. 'help' lists the commands.");
  if (!io.stdin?.isTTY || !io.stdout.isTTY) {
    throw invalid("The UI needs a terminal. Every key has a subcommand: see 'mesos-ts --help'.");
  }
  cli.progress({ message: 'Starting…' });
  const [host, ui] = await Promise.all([openUiHost(cli, options), require(programPath('ui')) as Promise<UiProgram>]);
  cli.clearProgress();
  io.releaseSignals?.();
  await ui.runUi(host);
}

export function register(program: Command, cli: Cli): void {
  program
    .command('ui')
    .description('Open the terminal UI, as mesos-ts does with no command. With no master named, it opens on local.')
    .addHelpText('after', examples('ui', 'ui --master zk://zk1:2181/mesos --read-only'))
    .action(() => open(cli));
}
