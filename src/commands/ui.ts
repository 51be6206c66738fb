import { pathToFileURL } from 'node:url';
import type { Command } from 'commander';
import { invalid } from '../mesos/errors.js';
import type { UiProgram } from '../rpc/ui-host.js';
import { programPath } from '../system/build.js';
import type { CommandContext } from './core/context.js';
import { examples } from './core/options.js';
import { resolveTarget } from './target.js';
import { createUiHost } from './ui-host.js';

// The build turns each `import()` that it can see into `require`, which cannot load an ES module on Node 20.18.
// oxlint-disable-next-line typescript/no-implied-eval
const importModule = new Function('url', 'return import(url)') as (url: string) => Promise<unknown>;

async function open(context: CommandContext): Promise<void> {
  const { io, options } = context;
  if (io.ui) throw invalid("This is the UI. 'help' lists the commands.");
  if (!io.stdin?.isTTY || !io.stdout.isTTY) {
    throw invalid("The UI needs a terminal. Every key has a subcommand: see 'mesos-ts --help'.");
  }
  context.progress({ message: 'Starting…' });
  const attaching = resolveTarget(options, true).then(async ({ defaulted = false, ...target }) =>
    createUiHost(context, await context.attach(target), defaulted),
  );
  const [host, ui] = await Promise.all([attaching, importModule(pathToFileURL(programPath('ui')).href)]);
  context.clearProgress();
  io.releaseSignals?.();
  host.daemon.onLinkState = () => {};
  await (ui as UiProgram).runUi(host);
}

export function register(program: Command, context: CommandContext): void {
  program
    .command('ui')
    .description('Open the terminal UI, as mesos-ts does with no command. With no master named, it opens on local.')
    .addHelpText('after', examples('ui', 'ui --master zk://zk1:2181/mesos --read-only'))
    .action(() => open(context));
}
