// Each list is a subcommand, unless a command that does more has its name.
import { VIEW_NAMES, VIEWS } from '../views/index.js';
import type { CommandEntry } from './core/cli.js';
import { addList } from './core/list.js';

export const listCommands = (group: string): [string, CommandEntry][] =>
  VIEW_NAMES.map((name) => [
    name,
    {
      group,
      summary: VIEWS[name].summary,
      load: async () => ({ register: (program, cli) => addList(program.command(name), cli, name) }),
    },
  ]);
