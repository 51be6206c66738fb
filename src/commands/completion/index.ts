import type { Command } from 'commander';
import { attach } from '../../rpc/attach.js';
import { MesosError } from '../../util/errors.js';
import type { Cli } from '../core/cli.js';
import { examples } from '../core/options.js';
import { resolveTarget, type GlobalOptions } from '../settings/target.js';
import { candidates, type Lister } from './candidates.js';
import { SCRIPTS, WANTS_FILES } from './scripts.js';

/** A shell is frozen while it waits for us. */
const PATIENCE_MS = 2000;

const INSTALL = {
  bash: 'completion bash > ~/.local/share/bash-completion/completions/mesos-ts',
  zsh: 'completion zsh > "${fpath[1]}/_mesos-ts"',
  fish: 'completion fish > ~/.config/fish/completions/mesos-ts.fish',
};

/** Pressing Tab never starts or replaces a daemon, and never changes what one holds. */
const askRunningDaemon: Lister = async (query, { master, framework, cli }) => {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const options = { master, framework, cli, readOnly: true } as GlobalOptions;
  const link = await attach(await resolveTarget(options, false, { startLocal: false }), {
    start: false,
    replace: false,
    signal,
  });
  if (!link) throw new MesosError('unreachable', 'The daemon is not running.');
  try {
    return await link.request('list', query, { signal });
  } finally {
    link.close();
  }
};

export function register(program: Command, cli: Cli): void {
  const group = program
    .command('completion')
    .description('Print a script that completes commands, options, and the names that a running daemon knows.')
    .addHelpText('after', examples(...Object.values(INSTALL)));

  for (const shell of ['bash', 'zsh', 'fish'] as const) {
    group
      .command(shell)
      .description(`Print the script for ${shell}.`)
      .addHelpText('after', examples(INSTALL[shell]))
      .action(() => cli.printRaw(SCRIPTS[shell]));
  }

  group
    .command('words', { hidden: true })
    .argument('[word...]')
    .action(async (words: string[]) => {
      const found = await candidates(words, cli, askRunningDaemon);
      if (found === 'files') cli.exitCode = WANTS_FILES;
      else await cli.write(found.map((word) => `${word}\n`).join(''));
    });
}
