import { lstatSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import { wholeFile } from '../client/files/remote-file.js';
import { formatBytes } from '../mesos/sizes.js';
import { fileProblem } from '../system/user-files.js';
import { invalid, MesosError } from '../util/errors.js';
import { count, quote } from '../util/text.js';
import type { Cli } from './core/cli.js';
import { examples } from './core/options.js';
import { type Entry, findEntry, listFolder } from './sandbox/entries.js';
import { pathInSandbox, type TaskSandbox, withSandbox } from './sandbox/sandboxes.js';

interface DownloadOptions {
  output?: string;
  force?: boolean;
}

interface Copy {
  entry: Entry;
  to: string;
}

/** An agent may show a link to a folder as that folder, and links can form a circle. */
const MAX_DEPTH = 32;
const MAX_ENTRIES = 200_000;

/** The names come from the agent, and must not steer where a file lands. */
const isPlainName = (name: string): boolean => !/^\.{0,2}$|[/\\\0]/.test(name);

/** Everything is listed and checked before the first byte is written. Folders come before what they hold. */
async function plan(cli: Cli, sandbox: TaskSandbox, roots: Entry[], folder: string): Promise<Copy[]> {
  const copies: Copy[] = [];
  const add = async (entries: Entry[], into: string, depth: number): Promise<void> => {
    for (const entry of entries) {
      if (!isPlainName(entry.name)) cli.warn(`Skipped ${quote(entry.path)}: that is not a file's name.`);
      else if (entry.type === 'other' || (entry.type === 'link' && !roots.includes(entry))) {
        cli.warn(`Skipped ${quote(entry.path)}: it is not a file or a folder.`);
      } else if (depth > MAX_DEPTH) cli.warn(`Skipped ${quote(entry.path)}: it is over ${MAX_DEPTH} folders deep.`);
      else if (copies.push({ entry, to: join(into, entry.name) }) > MAX_ENTRIES) {
        throw invalid(`That is more than the limit of ${MAX_ENTRIES} files. Name a folder with fewer.`);
      } else if (entry.type === 'folder')
        await add(await listFolder(sandbox, entry.path), join(into, entry.name), depth + 1);
    }
  };
  await add(roots, folder, 0);
  return copies;
}

function checkDestinations(copies: Copy[], force: boolean): void {
  const taken = new Set<string>();
  for (const { entry, to } of copies) {
    if (taken.has(to)) throw invalid(`Two of these files would both be saved as ${to}. Download them one at a time.`);
    taken.add(to);
    const found = lstatSync(to, { throwIfNoEntry: false });
    if (!found || (entry.type === 'folder' && found.isDirectory())) continue;
    // Writing through a link would leave the target folder.
    if (entry.type === 'folder' || found.isDirectory())
      throw invalid(`${to} is in the way. Move it, or choose another --output.`);
    if (!force) throw invalid(`${to} exists. Pass --force to replace it, or choose another --output.`);
  }
}

/** A file appears whole or not at all. */
async function save(sandbox: TaskSandbox, { entry, to }: Copy, onBytes: (bytes: number) => void): Promise<void> {
  const draft = join(dirname(to), `.mesos-ts-${process.pid}.part`);
  const file = await open(draft, 'wx', parseInt(entry.mode, 8) | 0o600);
  try {
    for await (const data of wholeFile(sandbox, entry.path)) {
      await file.writeFile(data);
      onBytes(data.length);
    }
    renameSync(draft, to);
  } finally {
    await file.close();
    rmSync(draft, { force: true });
  }
}

async function download(cli: Cli, sandbox: TaskSandbox, paths: string[], options: DownloadOptions): Promise<void> {
  const whole = paths.length === 0 || paths.includes('');
  const roots = whole
    ? await listFolder(sandbox, '')
    : await Promise.all(paths.map((path) => findEntry(sandbox, path)));
  if (options.output === '-') {
    if (roots.some(({ type }) => type === 'folder') || whole) throw invalid("'--output -' takes files, not folders.");
    if (cli.forPeople) throw invalid("'--output -' writes raw bytes. Send them to a pipe or a file.");
    for (const { path } of roots) for await (const data of wholeFile(sandbox, path)) await cli.write(data);
    return;
  }

  const folder = options.output ?? (whole ? sandbox.task.id.replace(/^[.-]|[^\p{L}\p{N}_.-]/gu, '_') : '.');
  const copies = await plan(cli, sandbox, roots, folder);
  const files = copies.filter(({ entry }) => entry.type !== 'folder');
  const total = files.reduce((sum, { entry }) => sum + entry.size, 0);
  let done = 0;
  try {
    checkDestinations(copies, options.force === true);
    mkdirSync(folder, { recursive: true });
    for (const copy of copies) {
      if (copy.entry.type === 'folder') mkdirSync(copy.to, { recursive: true });
      else
        await save(sandbox, copy, (bytes) =>
          cli.progress({ message: copy.entry.path, done: (done += bytes), total }, 'bytes'),
        );
    }
  } catch (error) {
    throw error instanceof MesosError
      ? error
      : new MesosError('failed', `Cannot write to ${folder}: ${fileProblem(error)}.`);
  }
  const saved = files.map(({ to }) => to);
  const result = {
    message: `Saved ${count(saved.length, 'file')} (${formatBytes(done)}) in ${folder}.`,
    files: saved,
    bytes: done,
  };
  cli.report(result, saved);
}

export function register(program: Command, cli: Cli): void {
  program
    .command('download')
    .argument('<task>', 'a task of any framework')
    .argument('[path...]', 'files or folders in its sandbox; without any, all of it')
    .option(
      '-o, --output <folder>',
      "where to save, or - for stdout (default: here; for a whole sandbox, the task's id)",
    )
    .option('--force', 'replace files that exist')
    .addHelpText('after', examples('download build out/app.tar', 'download build -o evidence'))
    .action(async (task: string, written: string[], options: DownloadOptions) => {
      const paths = [...new Set(written.map(pathInSandbox))];
      await withSandbox(await cli.daemon(), task, cli.signal, (sandbox) => download(cli, sandbox, paths, options));
    });
}
