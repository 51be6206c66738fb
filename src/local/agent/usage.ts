// What an agent's containers use, read from their processes. What only a cgroup can tell, such as throttling, is left out.
import type { agent as api, Resource, ResourceStatistics } from '../../generated/types.js';
import { nowSeconds } from '../messages.js';
import { quantityOf } from '../resource-forms.js';
import type { Agent } from './agent.js';
import { resizedLimit } from './clusterd-calls.js';
import type { Container } from './container.js';
import type { Executor } from './executor.js';

type Entry = api.Response.GetContainers.Container;

/** What Mesos adds to a command task's resources for its executor. */
const COMMAND_EXECUTOR = { cpus: 0.1, mem: 32 };

function limitsOf(resources: Resource[], extra = { cpus: 0, mem: 0 }): Partial<ResourceStatistics> {
  const amount = (name: 'cpus' | 'mem'): number => quantityOf(resources, name) + extra[name];
  const bytes = Math.round(amount('mem') * 2 ** 20);
  return {
    cpus_soft_limit: Math.round(amount('cpus') * 1000) / 1000,
    mem_limit_bytes: bytes,
    mem_soft_limit_bytes: bytes,
  };
}

async function usageOf(executor: Executor): Promise<ResourceStatistics> {
  const members = await executor.container.members();
  const sum = (field: 'userSeconds' | 'systemSeconds' | 'residentBytes'): number =>
    members.reduce((total, member) => total + member[field], 0);
  const resized = resizedLimit(executor);
  return {
    timestamp: nowSeconds(),
    processes: members.length,
    cpus_user_time_secs: sum('userSeconds'),
    cpus_system_time_secs: sum('systemSeconds'),
    mem_rss_bytes: sum('residentBytes'),
    mem_total_bytes: sum('residentBytes'),
    ...limitsOf(executor.resources, executor.kind === 'command' ? COMMAND_EXECUTOR : undefined),
    ...(resized !== undefined && { mem_limit_bytes: resized, mem_soft_limit_bytes: resized }),
  };
}

const entryOf = async (executor: Executor): Promise<Entry> => ({
  framework_id: executor.framework.id,
  executor_id: executor.info.executor_id,
  executor_name: executor.info.name ?? '',
  container_id: executor.container.id,
  container_status: executor.container.status,
  resource_statistics: await usageOf(executor),
});

/** As on Mesos, what a nested container uses shows only in its executor's figures, and only its status names its parent. */
const nestedEntries = ({ nested }: Container): Entry[] =>
  [...nested.values()]
    .filter(({ signal }) => !signal.aborted)
    .flatMap((container) => [
      {
        container_id: { value: container.id.value },
        container_status: container.status,
        resource_statistics: { timestamp: nowSeconds(), ...(container.resources && limitsOf(container.resources)) },
      },
      ...nestedEntries(container),
    ]);

const liveRuns = ({ runs }: Agent): Executor[] => [...runs].filter(({ container }) => !container.signal.aborted);

export async function listContainers(agent: Agent, { show_nested }: api.Call.GetContainers = {}): Promise<Entry[]> {
  const runs = liveRuns(agent);
  const nested = show_nested ? runs.flatMap(({ container }) => nestedEntries(container)) : [];
  return [...(await Promise.all(runs.map(entryOf))), ...nested];
}

/** GET /monitor/statistics, and with `inFull` GET /containers. */
export const containersJson = (agent: Agent, inFull: boolean): Promise<object[]> =>
  Promise.all(
    liveRuns(agent).map(async (executor) => ({
      framework_id: executor.frameworkId,
      executor_id: executor.info.executor_id.value,
      executor_name: executor.info.name ?? '',
      source: executor.info.source ?? '',
      statistics: await usageOf(executor),
      ...(inFull && { container_id: executor.container.id.value, status: executor.container.status }),
    })),
  );
