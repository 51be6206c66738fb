import type { ActionInput, ActionName, ActionOutput, TaskAtStake } from '../../rpc/actions.js';
import { count } from '../../util/text.js';
import type { Column } from '../../views/columns.js';
import type { Cli } from './cli.js';
import { printTable } from './table.js';

export const DRY_RUN = ['--dry-run', 'show what is at stake, and do nothing'] as const;

/** Does the action, or with `dryRun` prints what it would do. */
export async function actOrPlan<Name extends ActionName>(
  cli: Cli,
  name: Name,
  input: ActionInput<Name>,
  { dryRun, idsOf }: { dryRun?: boolean; idsOf?: (output: ActionOutput<Name>) => string[] },
): Promise<void> {
  if (!dryRun) {
    const output = await cli.act(name, input);
    return cli.report(output, idsOf?.(output));
  }
  const { question, details, gaps, tasks } = await (await cli.daemon()).plan(name, input, cli.signal);
  if (cli.options.json) return cli.printJson({ question, details, tasks });
  if (cli.options.quiet) for (const gap of gaps) cli.warn(gap);
  for (const line of cli.options.quiet ? tasks.map((task) => task.id) : details) cli.print(line);
  cli.inform(`This was a dry run, so nothing was done. It would ask: ${question}`);
}

/** For a command that kills tasks which it does not name. */
export const DRY_RUN_OF_KILLS = ['--dry-run', 'list the tasks that it would kill, and do nothing'] as const;

const COLUMNS: Column<TaskAtStake>[] = [
  { key: 'id', text: (task) => task.id },
  { key: 'name', text: (task) => task.name },
  { key: 'host', text: (task) => task.hostname ?? '' },
];

export async function listTasksAtStake<Name extends ActionName>(
  cli: Cli,
  name: Name,
  input: ActionInput<Name>,
): Promise<void> {
  const { question, details, tasks } = await (await cli.daemon()).plan(name, input, cli.signal);
  if (cli.options.json) return cli.printJson({ question, details, tasks });
  await printTable(cli, COLUMNS, tasks, (task) => task.id);
  const fate = tasks.length > 0 ? count(tasks.length, 'task') : 'no task';
  cli.inform(`This was a dry run, so nothing was done. It would kill ${fate}.`);
}
