// Which tasks' files a client means.
import type { TaskRecord } from '../../../cluster/task-record.js';
import type { Framework } from '../../../framework/framework.js';
import { isOwn, type Job } from '../../../framework/state/state.js';
import type { TaskChoice } from '../../../rpc/sandbox-queries.js';
import { invalid, MesosError } from '../../../util/errors.js';
import { filterSliced } from '../../../util/sliced.js';
import { listSome, quote } from '../../../util/text.js';
import { asksForEnded, compileFilter } from '../lists/filter.js';
import { taskSource } from '../lists/large-sources.js';
import { Fit } from '../name-match.js';
import { awaitNames, needCluster, type ApiRequest } from '../request.js';

const MOST_FILTERED = 5000;

const began = (task: TaskRecord): number => task.createdAt ?? task.updatedAt ?? 0;
const inOrder = new Intl.Collator('en', { numeric: true });
const byName = (a: TaskRecord, b: TaskRecord): number => inOrder.compare(a.name, b.name) || began(a) - began(b);

/** A task wins over a job of the same name. */
export function jobNamed({ names }: ApiRequest, name: string): Job | undefined {
  return (names.matchOwnTask(name)?.fit ?? Fit.IdEnd) < Fit.IdEnd ? undefined : names.matchJob(name)?.get();
}

function latestOfEachInstance({ state }: Framework, job: Job): TaskRecord[] {
  const latest = new Map([...state.tasks.values()].filter((task) => task.job === job).map((task) => [task.name, task]));
  if (latest.size === 0) throw new MesosError('not_found', `The job ${job.spec.id} has not launched a task yet.`);
  return [...latest.values()].sort((a, b) => (a.index ?? 0) - (b.index ?? 0));
}

/** Finds the tasks that share a task's framework and name, oldest first. Each framework is gone through once. */
function namesakes({ state, cluster }: Framework): (task: TaskRecord) => TaskRecord[] {
  const frameworks = new Map<string | undefined, Map<string, TaskRecord[]>>();
  return (task) => {
    const owner = isOwn(task) ? undefined : task.frameworkId;
    let named = frameworks.get(owner);
    if (!named) {
      frameworks.set(owner, (named = new Map<string, TaskRecord[]>()));
      for (const each of (owner ? cluster.state.frameworks.get(owner) : state)?.tasks.values() ?? []) {
        if (!named.get(each.name)?.push(each)) named.set(each.name, [each]);
      }
    }
    return named.get(task.name)?.sort((a, b) => began(a) - began(b)) ?? [task];
  };
}

function withTheirJobs(framework: Framework, tasks: TaskRecord[]): TaskRecord[] {
  const namesakesOf = namesakes(framework);
  return tasks.flatMap((task) =>
    isOwn(task) && task.job
      ? latestOfEachInstance(framework, task.job)
      : namesakesOf(task).filter((other) => other.id === task.id || !other.ended),
  );
}

function earlierAttempts(framework: Framework, tasks: TaskRecord[], steps: number): TaskRecord[] {
  const namesakesOf = namesakes(framework);
  const earlier = tasks.flatMap((task) => {
    const all = namesakesOf(task);
    const before = all.slice(
      0,
      Math.max(
        0,
        all.findIndex(({ id }) => id === task.id),
      ),
    );
    // Another framework may give one name to all the instances of a job, and a live one is no earlier attempt.
    return before.filter((other) => isOwn(other) || other.ended).at(-steps) ?? [];
  });
  if (earlier.length > 0) return earlier;
  throw new MesosError('not_found', `No earlier attempt of ${listSome(tasks.map(({ name }) => name))} is known.`);
}

async function passing(request: ApiRequest, named: TaskRecord[], { filter, live }: TaskChoice): Promise<TaskRecord[]> {
  await needCluster(request);
  const source = taskSource(request.framework);
  const matches = compileFilter(filter, source);
  if (!matches) throw invalid("The filter is empty. Give one such as 'name:web*'.");
  const ended = !live || asksForEnded(filter, source);
  const among = named.length > 0 ? named : await source.items({ view: 'tasks', everyFramework: true, ended });
  const tasks = await filterSliced(among, matches);
  const what = `the filter ${quote(filter ?? '')}`;
  if (tasks.length === 0) throw new MesosError('not_found', `No ${ended ? '' : 'live '}task passes ${what}.`);
  if (tasks.length > MOST_FILTERED)
    throw invalid(`${tasks.length} tasks pass ${what}, and the limit is ${MOST_FILTERED}. Narrow it down.`);
  return tasks.sort(byName);
}

export async function chooseTasks(request: ApiRequest, choice: TaskChoice): Promise<TaskRecord[]> {
  const { framework, names } = request;
  await awaitNames(request, choice.names);
  let tasks = choice.names.flatMap((name) => {
    const job = choice.jobs ? names.job(name) : jobNamed(request, name);
    return job ? latestOfEachInstance(framework, job) : [names.task(name)];
  });
  if (choice.filter !== undefined) tasks = await passing(request, [...new Set(tasks)], choice);
  if (choice.wholeJob) tasks = withTheirJobs(framework, tasks);
  if (choice.previous) tasks = earlierAttempts(framework, tasks, choice.previous);
  return [...new Set(tasks)];
}
