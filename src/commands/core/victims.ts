// The `--dry-run` of a command that kills tasks which it does not name.
import type { ActionInput, ActionName, TaskAtStake } from '../../rpc/actions.js';
import { count } from '../../util/text.js';
import type { Column } from '../../views/columns.js';
import type { CommandContext } from './cli.js';
import { printTable } from './table.js';

export const LIST_VICTIMS = ['--dry-run', 'list the tasks that it would kill, and do nothing'] as const;

const COLUMNS: Column<TaskAtStake>[] = [
  { key: 'id', text: (task) => task.id },
  { key: 'name', text: (task) => task.name },
  { key: 'host', text: (task) => task.hostname ?? '' },
];

export async function listVictims<Name extends ActionName>(
  context: CommandContext,
  name: Name,
  input: ActionInput<Name>,
): Promise<void> {
  const { question, details, tasks } = await (await context.daemon()).plan(name, input, context.signal);
  if (context.options.json) return context.printJson({ question, details, tasks });
  await printTable(context, COLUMNS, tasks, (task) => task.id);
  const fate = tasks.length > 0 ? count(tasks.length, 'task') : 'no task';
  context.inform(`This was a dry run, so nothing was done. It would kill ${fate}.`);
}
