import type { Command } from 'commander';
import type { UiProgram } from '../../rpc/ui-host.js';
import { programPath } from '../../system/build.js';
import { invalid } from '../../util/errors.js';
import type { CommandContext } from '../core/cli.js';
import { examples } from '../core/options.js';
import { resolveTarget } from '../settings/target.js';
import { createUiHost } from './host.js';

async function open(context: CommandContext): Promise<void> {
  const { io, options } = context;
  if (io.ui) throw invalid("This is the UI. 'help' lists the commands.");
  if (!io.stdin?.isTTY || !io.stdout.isTTY) {
    throw invalid("The UI needs a terminal. Every key has a subcommand: see 'mesos-ts --help'.");
  }
  context.progress({ message: 'Starting…' });
  const attaching = resolveTarget(options, true).then(async ({ defaulted = false, ...target }) =>
    createUiHost(context, await context.attach({ ...target, ask: true }), defaulted),
  );
  const [host, ui] = await Promise.all([attaching, require(programPath('ui')) as Promise<UiProgram>]);
  context.clearProgress();
  io.releaseSignals?.();
  host.daemon.onLinkState = () => {};
  await ui.runUi(host);
}

export function register(program: Command, context: CommandContext): void {
  program
    .command('ui')
    .description('Open the terminal UI, as mesos-ts does with no command. With no master named, it opens on local.')
    .addHelpText('after', examples('ui', 'ui --master zk://zk1:2181/mesos --read-only'))
    .action(() => open(context));
}
