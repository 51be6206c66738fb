import type { Command } from 'commander';
import { formatBytes } from '../mesos/sizes.js';
import type { Column } from '../views/columns.js';
import type { Cli } from './core/cli.js';
import { examples } from './core/options.js';
import { printTable } from './core/table.js';
import { type Entry, findEntry, listFolder } from './sandbox/entries.js';
import { pathInSandbox, withSandbox } from './sandbox/sandboxes.js';

const TYPE_LETTERS = { file: '-', folder: 'd', link: 'l', other: '?' };

const permissions = ({ type, mode }: Entry): string =>
  TYPE_LETTERS[type] +
  'rwxrwxrwx'.replace(/./g, (letter, at: number) => (parseInt(mode, 8) & (0o400 >> at) ? letter : '-'));

const COLUMNS: Column<Entry>[] = [
  { key: 'name', text: ({ name, type }) => (type === 'folder' ? `${name}/` : name) },
  { key: 'size', text: ({ size }) => formatBytes(size), plain: ({ size }) => String(size), alignRight: true },
  { key: 'mode', text: permissions, dropRank: 1 },
  { key: 'owner', text: ({ owner }) => owner ?? '', dropRank: 2 },
  { key: 'modified', text: ({ modified_at }) => modified_at?.replace(/\.\d+Z$/, 'Z') ?? '' },
];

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
      await printTable(cli, COLUMNS, entries, (entry) => entry.path);
    });
}
