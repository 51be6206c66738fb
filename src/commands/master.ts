import type { Command } from 'commander';
import type { Cli } from './core/cli.js';
import { examples } from './core/options.js';
import { addLogOptions, type LogOptions } from './sandbox/log-options.js';

export function register(program: Command, cli: Cli): void {
  const group = program
    .command('master')
    .description('Ask the leading master about itself.')
    .addHelpText('after', examples('master info', 'master logs -f --lines 20'));

  group
    .command('info')
    .description('Show which master leads, its version, its uptime, and when it was elected.')
    .addHelpText('after', examples('master info', 'master info --json'))
    .action(async () => (await import('./master-info.js')).printMasterInfo(cli));

  addLogOptions(group.command('logs'))
    .description("Print or follow the leading master's own log. The master needs --log_dir.")
    .addHelpText('after', examples('master logs -f --lines 20', "master logs --grep '^[WEF]'"))
    .action(async (options: LogOptions) =>
      (await import('./sandbox/print-server-log.js')).printServerLog(cli, undefined, options),
    );
}
