import type { Command } from 'commander';
import { wholeFile } from '../client/files/remote-file.js';
import { codeOf, invalid, MesosError, messageOf } from '../util/errors.js';
import { count, listSome, quote } from '../util/text.js';
import { asFileName } from '../views/files.js';
import type { Cli } from './core/cli.js';
import { examples } from './core/options.js';
import { choose, isPattern, type Chosen } from './sandbox/patterns.js';
import { labelsOf, pathInSandbox, type TaskSandbox, withSandboxes } from './sandbox/sandboxes.js';
import { planCopies, saveCopies, type Copy, type Listener, type Saved } from './sandbox/saving.js';

interface DownloadOptions {
  output?: string;
  force?: boolean;
}

const TASKS_AT_ONCE = 16;
const ADVICE = { force: 'Pass --force', output: 'choose another --output' };

function save(
  cli: Cli,
  copies: Copy[],
  folder: string,
  replace: boolean,
  listener: Omit<Listener, 'onProgress'>,
): Promise<Saved> {
  const onProgress: Listener['onProgress'] = (progress) => cli.progress(progress, 'bytes');
  return saveCopies(copies, { folder, replace, advice: ADVICE }, { ...listener, onProgress });
}

async function fromTask(cli: Cli, sandbox: TaskSandbox, paths: string[], options: DownloadOptions): Promise<void> {
  const whole = paths.includes('');
  const roots = (await Promise.all(paths.map((path) => choose(sandbox, path)))).flat();
  if (options.output === '-') {
    if (whole || roots.some(({ entry }) => entry.type === 'folder'))
      throw invalid("'--output -' takes files, not folders.");
    if (cli.forPeople) throw invalid("'--output -' writes raw bytes. Send them to a pipe or a file.");
    for (const { entry } of roots) for await (const data of wholeFile(sandbox, entry.path)) await cli.write(data);
    return;
  }
  const folder = options.output ?? (whole ? asFileName(sandbox.task.id) : '.');
  const warn = (line: string): void => cli.warn(line);
  const saved = await save(cli, await planCopies(sandbox, roots, warn), folder, options.force === true, { warn });
  cli.report(saved, saved.files);
}

/** One task's trouble does not cost the files of the others, but the command fails in the end. */
async function fromJob(cli: Cli, sandboxes: TaskSandbox[], paths: string[], options: DownloadOptions): Promise<void> {
  if (options.output === '-') throw invalid("'--output -' takes one task, and this is a job. Name one of its tasks.");
  const missing: { task_id: string; name: string; message: string }[] = [];
  let isAbsent = true;
  const lacks = ({ task, signal }: TaskSandbox, error: unknown): void => {
    if (signal.aborted || codeOf(error) === 'invalid') throw error;
    isAbsent &&= codeOf(error) === 'not_found';
    missing.push({ task_id: task.id, name: task.name, message: messageOf(error) });
    cli.warn(codeOf(error) === 'not_found' ? messageOf(error) : `${task.name}: ${messageOf(error)}`);
  };
  const labelOf = labelsOf(sandboxes);
  const planFor = async (sandbox: TaskSandbox): Promise<Copy[]> => {
    const roots: Chosen[] = [];
    for (const path of paths) {
      const chosen = await choose(sandbox, path).catch((error: unknown) => {
        if (codeOf(error) !== 'not_found') throw error;
        if (!sandbox.place.sidecar) lacks(sandbox, error);
        return [];
      });
      for (const { entry, to } of chosen) roots.push({ entry, to: [asFileName(labelOf(sandbox)), ...to] });
    }
    return planCopies(sandbox, roots, (line) => cli.warn(`${sandbox.task.name}: ${line}`));
  };
  const plans: Copy[][] = [];
  const waiting = sandboxes.entries();
  const work = async (): Promise<void> => {
    for (const [index, sandbox] of waiting)
      plans[index] = await planFor(sandbox).catch((error: unknown) => (lacks(sandbox, error), []));
  };
  await Promise.all(Array.from({ length: TASKS_AT_ONCE }, work));
  const copies = plans.flat();
  if (copies.length === 0 && missing.length > 0)
    throw new MesosError(isAbsent ? 'not_found' : 'failed', 'Nothing was saved from any task of the job.');

  const saved = await save(cli, copies, options.output ?? '.', options.force === true, {
    warn: (line, { sandbox }) => cli.warn(`${sandbox.task.name}: ${line}`),
    onUnreadable: (error, { sandbox, entry }) => lacks(sandbox, `Cannot read ${quote(entry.path)}. ${error.message}`),
  });
  const result = { ...saved, missing };
  cli.report(result, saved.files);
  const instances = sandboxes[0]?.place.job_instances ?? 0;
  const launched = new Set(sandboxes.map(({ task }) => task.index ?? 0).filter((index) => index < instances)).size;
  const names = [...new Set(missing.map(({ name }) => name))];
  const gaps = [
    names.length > 0 && `Files of ${listSome(names)} are missing.`,
    launched < instances && `Nothing came from ${count(instances - launched, 'instance')} with no known task.`,
  ].filter(Boolean);
  if (gaps.length > 0) throw new MesosError('failed', gaps.join(' '));
}

export function register(program: Command, cli: Cli): void {
  program
    .command('download')
    .argument('<task>', "a task of any framework, or a job, whose tasks' files go into a folder each")
    .argument('[path...]', "files or folders in the sandbox, or patterns such as 'out/*.csv'; without any, all of it")
    .option(
      '-o, --output <folder>',
      "where to save, or - for stdout (default: here; for a whole sandbox, the task's id)",
    )
    .option('--force', 'replace files that exist')
    .addHelpText(
      'after',
      examples('download build out/app.tar', 'download build -o evidence', "download shards 'out/*.csv' -o results"),
    )
    .action(async (name: string, written: string[], options: DownloadOptions) => {
      const given = [...new Set(written.map(pathInSandbox))];
      const paths = given.length === 0 || given.includes('') ? [''] : given;
      await withSandboxes(await cli.daemon(), { names: [name] }, cli.signal, (sandboxes) => {
        const [first, second] = sandboxes;
        // A job with one task stands for that task, except with a pattern, whose result must not depend on the count.
        const asJob = second || (first?.place.job_instances && paths.some(isPattern) && options.output !== '-');
        return asJob || !first ? fromJob(cli, sandboxes, paths, options) : fromTask(cli, first, paths, options);
      });
    });
}
