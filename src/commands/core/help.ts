import type { Command } from 'commander';
import type { CommandEntry } from './cli.js';
import { examples } from './options.js';

/** Lists every command without loading any. */
export function printRootHelp(program: Command, commands: Map<string, CommandEntry>): void {
  for (const [name, { group, summary }] of commands) {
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
