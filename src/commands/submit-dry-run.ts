// What `submit --dry-run` prints.
import { Option, type Command } from 'commander';
import type { JobFile } from '../job/job-file.js';
import { formatSummary } from '../mesos/resource-summary.js';
import type { PlannedTask } from '../rpc/actions.js';
import { count } from '../util/text.js';
import type { Column } from '../views/columns.js';
import type { Cli } from './core/cli.js';
import { printTable } from './core/table.js';

export interface DryRunOptions {
  dryRun?: boolean;
  replace?: boolean;
  taskInfo?: boolean;
  executorUri?: string;
}

const PLANNED_COLUMNS: Column<PlannedTask>[] = [
  { key: 'task', text: (task) => task.name },
  { key: 'host', text: (task) => task.hostname },
  { key: 'resources', text: (task) => formatSummary(task.resources) },
];

export async function showDryRun(cli: Cli, { jobs, afterAt }: JobFile, options: DryRunOptions): Promise<void> {
  const { replace, taskInfo, executorUri } = options;
  const output = await cli.act('dryRun', { jobs, afterAt, replace, taskInfo, executorUri });
  if (cli.options.json) return cli.printJson(output);
  for (const { id, name, hostname } of output.killed)
    cli.note(`It would kill ${name} (${id})${hostname ? ` on ${hostname}` : ''}.`);
  if (taskInfo) for (const { task_info } of output.tasks) cli.printJson(task_info);
  else await printTable(cli, PLANNED_COLUMNS, output.tasks, (task) => task.name);
  for (const { job, instances, waiting_for } of output.unplaced) {
    cli.note(`${count(instances, 'instance')} of ${job} would wait: ${waiting_for}`);
  }
  cli.inform('This was a dry run, so nothing was submitted.');
}

export function addDryRunOptions(command: Command): void {
  command
    .option('--dry-run', 'show the tasks that it would launch and kill, and submit nothing')
    .addOption(new Option('--task-info', 'a dry run that prints the TaskInfo of each task').implies({ dryRun: true }));
}
