import { listSome, shellQuote } from '../../util/text.js';
import type { TaskRow } from '../../views/tasks.js';
import type { App } from '../app.js';
import { exactTask } from '../views.js';
import { attempt } from './perform.js';

export const taskNames = (tasks: TaskRow[]): string =>
  listSome(
    tasks.map((task) => task.name),
    3,
  );

export function killTasks(app: App, chosen: TaskRow[]): void {
  const tasks = chosen.filter((task) => !task.ended);
  if (tasks.length === 0)
    return app.say(`${taskNames(chosen)} ${chosen.length === 1 ? 'has' : 'have'} already ended.`, 'warning');
  // Another framework's task dies through its agent. The question names all that dies with it.
  const force = tasks.some((task) => task.framework_id !== app.cluster.status?.framework_id);
  const input = { tasks: tasks.map(exactTask), ...(force && { force }) };
  attempt(app, 'kill', input, { doing: `Killing ${taskNames(tasks)}…`, askFirst: true });
}

export function openShell(app: App, task: TaskRow): void {
  if (task.state !== 'TASK_RUNNING')
    return app.say(`Cannot open a shell in ${task.name}, because it is not running.`, 'warning');
  const shell = (): Promise<number> => app.host.runInTerminal(['exec', '-it', exactTask(task), '--', 'sh']);
  app.terminal.lend(shell).then(
    (code) => {
      if (code === 0) app.say(`Left the shell in ${task.name}.`, 'good');
      else
        app.say(
          `The shell in ${task.name} ended with exit code ${code}. If it never opened, :exec ${shellQuote(exactTask(task))} -- true says why.`,
          'warning',
        );
    },
    (error: unknown) => app.report(error),
  );
}
