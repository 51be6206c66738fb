import { listSome } from '../../mesos/text.js';
import type { TaskRow } from '../../rpc/rows.js';
import type { App } from '../app.js';
import { attempt } from './perform.js';

export const taskNames = (tasks: TaskRow[]): string =>
  listSome(
    tasks.map((task) => task.name),
    3,
  );

export function killTasks(app: App, chosen: TaskRow[]): void {
  const tasks = chosen.filter((task) => !task.ended);
  if (tasks.length === 0) return app.say(`Already ended: ${taskNames(chosen)}.`, 'warning');
  // Another framework's task dies through its agent. The question names all that dies with it.
  const force = tasks.some((task) => task.framework_id !== app.cluster.status?.framework_id);
  const input = { tasks: tasks.map((task) => task.id), ...(force && { force }) };
  attempt(app, 'kill', input, { doing: `Killing ${taskNames(tasks)}…`, askFirst: true });
}

export function openShell(app: App, task: TaskRow): void {
  if (task.state !== 'TASK_RUNNING')
    return app.say(`A shell needs a running task, and ${task.name} is not.`, 'warning');
  const shell = (): Promise<number> => app.host.runInTerminal(['exec', '-it', task.id, '--', 'sh']);
  app.terminal.lend(shell).then(
    (code) => {
      if (code === 0) app.say(`Left the shell in ${task.name}.`, 'good');
      else
        app.say(
          `The shell in ${task.name} ended with ${code}. Type :exec ${task.id} -- true to check the way in.`,
          'warning',
        );
    },
    (error: unknown) => app.report(error),
  );
}
