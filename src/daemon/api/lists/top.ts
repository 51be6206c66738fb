// The rows of `top`: the tasks that pass the filter say which agents are asked, and which containers are shown.
import type { AgentRecord } from '../../../cluster/records.js';
import { scalarAmong, type TaskRecord } from '../../../cluster/task-record.js';
import {
  containerKey,
  MAX_MEASURED_AGENTS,
  type ContainerUse,
  type Measurement,
} from '../../../cluster/usage-watch.js';
import type { Framework } from '../../../framework/framework.js';
import { isOwn, jobNameOf } from '../../../framework/state/state.js';
import { toThousandths } from '../../../mesos/resources.js';
import type { ListQuery } from '../../../rpc/queries.js';
import { filterSliced, forEachSliced, mapSliced, sortSliced } from '../../../util/sliced.js';
import { count, listSome } from '../../../util/text.js';
import { GROUPINGS, type Grouping, type TopRow } from '../../../views/top.js';
import { everyTask, taskSource } from './large-sources.js';
import type { Remarks } from './row-source.js';
import { select } from './select.js';

type Some<Item> = [Item, ...Item[]];

interface Container {
  /** The first stands for them all where they must be alike. */
  tasks: Some<TaskRecord>;
  use: ContainerUse | undefined;
}

const executorOf = (task: TaskRecord): string => task.executorId ?? task.id;

const placeOf = (task: TaskRecord): string => `${task.agentId}/${containerKey(task.frameworkId, executorOf(task))}`;

function namesOf(tasks: TaskRecord[], nameOf: (task: TaskRecord) => string): string {
  return listSome([...new Set(tasks.map(nameOf))].sort());
}

const ownJobOf = (task: TaskRecord): string | undefined => (isOwn(task) ? jobNameOf(task) : undefined);

/** Mesos knows no jobs, but other frameworks mostly give the instances of one thing the same name. */
const jobOf = (task: TaskRecord): string => ownJobOf(task) ?? task.name;

const askedFor = (task: TaskRecord, name: string): number => scalarAmong(task.resources, name);

async function groupsOf<Item>(items: Item[], keyOf: (item: Item) => string): Promise<Some<Item>[]> {
  const groups = new Map<string, Some<Item>>();
  await forEachSliced(items, (item) => groups.get(keyOf(item))?.push(item) ?? groups.set(keyOf(item), [item]));
  return [...groups.values()];
}

/** Those on which the tasks have asked for the most cpus come first. */
async function agentsOf({ cluster }: Framework, tasks: TaskRecord[]): Promise<AgentRecord[]> {
  const cpus = new Map<string, number>();
  await forEachSliced(tasks, (task) => cpus.set(task.agentId, (cpus.get(task.agentId) ?? 0) + askedFor(task, 'cpus')));
  const ids = await sortSliced([...cpus.keys()], (id) => cpus.get(id), true);
  return ids.flatMap((id) => cluster.state.agents.byId.get(id) ?? []);
}

/** A container counts whole, with those of its tasks that the filter left out. */
async function containersOf(
  framework: Framework,
  chosen: TaskRecord[],
  agents: AgentRecord[],
  measured: Measurement,
): Promise<Container[]> {
  const ids = new Set(agents.map(({ id }) => id));
  const places = new Set(await mapSliced(await filterSliced(chosen, (task) => ids.has(task.agentId)), placeOf));
  const isInOne = (task: TaskRecord): boolean => !task.ended && ids.has(task.agentId) && places.has(placeOf(task));
  return mapSliced(await groupsOf(await filterSliced(everyTask(framework), isInOne), placeOf), (tasks) => {
    const [task] = tasks;
    const answer = measured.get(task.agentId);
    return {
      tasks,
      use: answer instanceof Map ? answer.get(containerKey(task.frameworkId, executorOf(task))) : undefined,
    };
  });
}

const GROUP_KEYS: Record<Grouping, (tasks: Some<TaskRecord>) => string> = {
  agent: ([task]) => task.agentId,
  framework: ([task]) => task.frameworkId,
  job: (tasks) => `${tasks[0].frameworkId}/${namesOf(tasks, jobOf)}`,
};

function titleOf(framework: Framework, tasks: Some<TaskRecord>, by: Grouping | undefined): Pick<TopRow, 'id' | 'name'> {
  const [task] = tasks;
  if (by === 'agent') return { id: task.agentId, name: framework.hostnameOf(task) ?? task.agentId };
  if (by === 'framework') return { id: task.frameworkId, name: framework.frameworkNameOf(task) };
  if (by === 'job') return { id: namesOf(tasks, jobOf), name: namesOf(tasks, jobOf) };
  return { id: tasks.length === 1 ? task.id : executorOf(task), name: namesOf(tasks, ({ name }) => name) };
}

function rowOf(framework: Framework, containers: Some<Container>, by: Grouping | undefined): TopRow {
  const [first] = containers[0].tasks;
  const tasks = containers.flatMap((container) => container.tasks);
  const common = (get: (task: TaskRecord) => string | undefined): string | null =>
    (tasks.every((task) => get(task) === get(first)) ? get(first) : undefined) ?? null;
  const asked = (name: string): number =>
    tasks.reduce((sum, task) => sum + toThousandths(askedFor(task, name)), 0) / 1000;
  const total = (name: keyof ContainerUse, unit = 1): number | null => {
    const known = containers.flatMap(({ use }) => use?.[name] ?? []);
    return known.length === 0 ? null : toThousandths(known.reduce((sum, each) => sum + each) / unit) / 1000;
  };
  const [periods, throttled] = [total('periods'), total('throttledPeriods')];
  return {
    ...titleOf(framework, containers[0].tasks, by),
    agent_id: common((task) => task.agentId),
    hostname: common((task) => framework.hostnameOf(task)),
    framework_id: common((task) => task.frameworkId),
    framework: common((task) => framework.frameworkNameOf(task)),
    executor_id: by ? null : executorOf(first),
    job: common(ownJobOf),
    tasks: tasks.length,
    cpus: asked('cpus'),
    cpus_used: total('cpus'),
    mem: asked('mem'),
    mem_used: total('memBytes', 2 ** 20),
    mem_limit: total('memLimitBytes', 2 ** 20),
    throttled: throttled === null ? null : Math.min(1, toThousandths(throttled / (periods || 1)) / 1000),
  };
}

function remarkOnCoverage(remarks: Remarks, all: AgentRecord[], asked: AgentRecord[], measured: Measurement): void {
  const answered = asked.filter(({ id }) => measured.get(id) instanceof Map).length;
  const failed = asked.flatMap(({ id, hostname }) => {
    const answer = measured.get(id);
    return answer && 'problem' in answer ? { name: hostname ?? id, ...answer } : [];
  });
  const coverage = `This covers ${answered} of ${count(all.length, 'agent')} where these tasks are.`;
  const causes = [
    asked.length < all.length &&
      `Only the ${asked.length} on which they have the most cpus are asked. A filter, such as rack:r1, chooses others.`,
    failed[0] &&
      `No figures came from ${listSome(
        failed.map(({ name }) => name),
        3,
      )}. ${failed.length > 1 ? `${failed[0].name}: ` : ''}${failed[0].problem}`,
    answered + failed.length < asked.length && 'Measuring…',
  ].filter(Boolean);
  if (causes.length > 0) remarks.warnings.push(coverage, causes.join(' '));
  else if (all.length > 0) remarks.note = coverage;
}

export async function topRows(framework: Framework, query: ListQuery, remarks: Remarks): Promise<TopRow[]> {
  const by = GROUPINGS.find((each) => each === query.by);
  const matching = await select(taskSource(framework), { ...query, everyFramework: true, ended: false }, remarks);
  const chosen = await filterSliced(matching, (task) => !task.ended);
  const all = await agentsOf(framework, chosen);
  const asked = all.slice(0, MAX_MEASURED_AGENTS);
  const measured = await framework.cluster.usage.measure(framework.connection, asked, query.quick === true);
  remarkOnCoverage(remarks, all, asked, measured);
  const containers = await containersOf(framework, chosen, asked, measured);
  const groups = await groupsOf(containers, ({ tasks }) => (by ? GROUP_KEYS[by](tasks) : placeOf(tasks[0])));
  return mapSliced(groups, (group) => rowOf(framework, group, by));
}
