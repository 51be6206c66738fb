import type { Command } from 'commander';
import { examples } from './options.js';
import { COMMANDS } from './registry.js';

/** Lists every command without loading any. */
export function printRootHelp(program: Command): void {
  for (const [name, { group, summary }] of Object.entries(COMMANDS)) {
    program.command(name).description(summary).helpGroup(`${group}:`);
  }
  program
    .usage('[options] [command]')
    .description('Drive an Apache Mesos framework from the keyboard or a script. With no command, it opens the UI.')
    .option('-V, --version', 'show the version')
    .addHelpText(
      'after',
      examples('local up', 'run -- echo hello', '--master zk://zk1:2181/mesos --read-only tasks -A', 'kill --help'),
    )
    .outputHelp();
}
