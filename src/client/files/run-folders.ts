// An agent's short name for a sandbox, `runs/latest`, moves on when an executor's id is used again. An earlier run has
// only its path on the agent's disk.
import { isRecord } from '../../mesos/json.js';
import { codeOf, MesosError } from '../../util/errors.js';
import type { AgentClient } from '../agent-client.js';

export interface Run {
  agentId: string;
  taskId: string;
  /** The executor's container. No update names it if the executor died before it sent one. */
  containerId: string | undefined;
  /** `/frameworks/F/executors/E/runs/latest`. */
  latest: string;
}

const runsOf = ({ latest }: Run): string => latest.slice(0, -'latest'.length);

/** ACLs, or a gateway, may close these while the files are open. */
function unlessClosed(error: unknown): undefined {
  if (['unauthorized', 'not_found', 'protocol', 'refused'].includes(codeOf(error) ?? '')) return undefined;
  throw error;
}

function listed(owners: unknown[], name: string): Record<string, unknown>[] {
  return owners.filter(isRecord).flatMap((owner) => [owner[name], owner[`completed_${name}`]].flat().filter(isRecord));
}

async function findInState(agent: AgentClient, run: Run, signal: AbortSignal): Promise<string | undefined> {
  const state = await agent.getJson('/state', { signal }).catch(unlessClosed);
  if (state === undefined) return undefined;
  const isIt = (executor: Record<string, unknown>): boolean =>
    run.containerId
      ? executor['container'] === run.containerId
      : listed([executor], 'tasks').some((task) => task['id'] === run.taskId);
  const folder = listed(listed([state], 'frameworks'), 'executors')
    .filter(isIt)
    .map((executor) => String(executor['directory']))
    .find((directory) => directory.includes(runsOf(run)));
  if (!folder) throw new MesosError('not_found', `${agent.url} no longer knows the sandbox of ${run.taskId}.`);
  return folder;
}

/** Asks each agent for its work folder once. */
export class RunFolders {
  private readonly workFolders = new Map<string, string | undefined>();

  /** The run's own path, or undefined if the agent will not tell. */
  async find(agent: AgentClient, run: Run, signal: AbortSignal): Promise<string | undefined> {
    const { agentId, containerId } = run;
    if (containerId && !this.workFolders.has(agentId)) {
      const reply = await agent.call({ type: 'GET_FLAGS' }, { signal }).catch(unlessClosed);
      this.workFolders.set(agentId, reply?.get_flags?.flags?.find(({ name }) => name === 'work_dir')?.value);
    }
    const work = this.workFolders.get(agentId)?.replace(/\/+$/, '');
    if (!containerId || work === undefined) return findInState(agent, run, signal);
    return `${work}/slaves/${agentId}${runsOf(run)}${containerId}`;
  }
}
