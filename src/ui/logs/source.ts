// Which logs the viewer shows, and what it calls them.
import type { LogTarget, RemoteLog, Stream } from '../../rpc/file-host.js';
import type { AgentRow } from '../../views/agents.js';
import type { JobRow } from '../../views/jobs.js';
import type { TaskRow } from '../../views/tasks.js';
import { exactTask } from '../views.js';

export interface Output {
  kind: 'output';
  of: { view: 'tasks'; row: TaskRow } | { view: 'jobs'; row: JobRow };
  streams: Stream[];
  wholeJob: boolean;
  /** How many attempts back. */
  previous: number;
}

export type Source =
  Output | { kind: 'file'; task: TaskRow; path: string } | { kind: 'agent'; agent: AgentRow } | { kind: 'master' };

export const outputOf = (of: Output['of']): Output => ({
  kind: 'output',
  of,
  streams: ['stdout'],
  wholeJob: false,
  previous: 0,
});

export function targetOf(source: Source): LogTarget {
  if (source.kind === 'master') return source;
  if (source.kind === 'agent') return { kind: 'agent', agent: source.agent.id };
  if (source.kind === 'file') return { kind: 'file', task: exactTask(source.task), path: source.path };
  const { of, streams, wholeJob, previous } = source;
  const named = of.view === 'jobs' ? { names: [of.row.name], jobs: true } : { names: [exactTask(of.row)], wholeJob };
  return { kind: 'streams', tasks: { ...named, previous }, streams };
}

/** The task, job or server whose log it is. */
export function ownerOf(source: Source): string {
  if (source.kind === 'master') return 'master';
  if (source.kind === 'agent') return source.agent.hostname ?? source.agent.id;
  if (source.kind === 'file') return source.task.name;
  const { of, wholeJob } = source;
  return (of.view === 'tasks' && wholeJob && of.row.job) || of.row.name;
}

export function titleOf(source: Source): string {
  if (source.kind === 'file') return `${source.path} of ${ownerOf(source)}`;
  return source.kind === 'output'
    ? `Logs of ${ownerOf(source)}`
    : `Log of ${source.kind === 'agent' ? 'agent' : 'the'} ${ownerOf(source)}`;
}

/** What tells each log from the others: nothing, if there are none. */
export function labelsOf(logs: readonly RemoteLog[]): Map<RemoteLog, string> {
  const tasks = [...new Map(logs.flatMap(({ task }) => (task ? [[task.id, task]] : []))).values()];
  const isUnique = new Set(tasks.map(({ name }) => name)).size === tasks.length;
  const hasBoth = new Set(logs.map(({ file }) => file)).size > 1;
  const nameOf = ({ name, attempt, id }: TaskRow): string =>
    isUnique ? name : attempt === null ? `…${id.slice(-12)}` : `${name}#${attempt}`;
  return new Map(
    logs.map((log) => [
      log,
      [log.task && tasks.length > 1 && nameOf(log.task), hasBoth && log.file.replace('std', '')]
        .filter(Boolean)
        .join(' '),
    ]),
  );
}
