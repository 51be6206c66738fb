import type { Command } from 'commander';
import { FILE_COLUMNS } from '../views/files.js';
import type { Cli } from './core/cli.js';
import { examples } from './core/options.js';
import { printTable } from './core/table.js';
import { findEntry, listFolder } from './sandbox/entries.js';
import { pathInSandbox, withSandbox } from './sandbox/sandboxes.js';

export function register(program: Command, cli: Cli): void {
  program
    .command('ls')
    .argument('<task>', 'a task of any framework')
    .argument('[path]', 'a folder or a file in its sandbox')
    .addHelpText('after', examples('ls build', 'ls build out/reports --json'))
    .action(async (task: string, written = '') => {
      const path = pathInSandbox(written as string);
      const entries = await withSandbox(await cli.daemon(), task, cli.signal, async (sandbox) => {
        const entry = path === '' ? undefined : await findEntry(sandbox, path);
        return entry && entry.type !== 'folder' ? [entry] : listFolder(sandbox, path);
      });
      await printTable(cli, FILE_COLUMNS, entries, (entry) => entry.path);
    });
}
