// The `--dry-run` of a command that kills tasks which it does not name.
import type { ActionInput, ActionName, TaskAtStake } from '../../rpc/actions.js';
import { count } from '../../util/text.js';
import type { Column } from '../../views/columns.js';
import type { Cli } from './cli.js';
import { printTable } from './table.js';

export const LIST_VICTIMS = ['--dry-run', 'list the tasks that it would kill, and do nothing'] as const;

const COLUMNS: Column<TaskAtStake>[] = [
  { key: 'id', text: (task) => task.id },
  { key: 'name', text: (task) => task.name },
  { key: 'host', text: (task) => task.hostname ?? '' },
];

export async function listVictims<Name extends ActionName>(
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
