// Finds the old tasks that a job's new ones cannot start beside, from what the cluster has free.
import type { AgentRecord } from '../../cluster/records.js';
import { unallocatedOn } from '../../cluster/unallocated.js';
import type { JobSpec } from '../../job/spec.js';
import { addResources, reservedRole } from '../../mesos/resources.js';
import { fieldValue, isLimit } from '../placement/constraints.js';
import { executorResources } from '../placement/executor-share.js';
import { placedValues, valueOf, type Agents } from '../placement/occupancy.js';
import { judge, type PlacementRequest } from '../placement/place.js';
import { slotOn, type Slot } from '../placement/slots.js';
import { outgoingTask } from '../state/instances.js';
import { specOf, type Job, type OwnTask, type State } from '../state/state.js';

export interface Surroundings {
  state: State;
  agents: Agents;
  roles: string[];
}

export interface Obstacles {
  /** Whether a new task seems to fit somewhere as things are. */
  hasRoom: boolean;
  /** The outgoing tasks whose end would make room. */
  tasks: OwnTask[];
}

export function findObstacles(job: Job, request: PlacementRequest, { state, agents, roles }: Surroundings): Obstacles {
  const { spec } = request;
  const outgoing = new Set([...job.covered].flatMap((index) => outgoingTask(state, job.instances[index]) ?? []));
  const leavingOn = (agent: AgentRecord): OwnTask[] =>
    (state.liveByAgent.get(agent.id) ?? []).filter((task) =>
      outgoing.has(state.tasks.get(task.mainId ?? task.id) as OwnTask),
    );
  const slotWithout = (agent: AgentRecord, leaving: OwnTask[]): Slot => {
    const executors = leaving.map((task) => (outgoing.has(task) && executorResources(specOf(task) as JobSpec)) || []);
    const free = addResources(unallocatedOn(agent), ...leaving.map((task) => task.resources), ...executors);
    return slotOn(
      agent,
      free.filter((resource) => ['*', ...roles].includes(reservedRole(resource))),
    );
  };
  const active = [...agents.values()].filter((agent) => agent.state === 'active');
  const fitsNow = judge({ ...request, expectedGroups: undefined });
  const placed = placedValues(state, job, spec, agents, outgoing);
  const fitsThen = judge({ ...request, expectedGroups: undefined, placed });
  const opened = active.filter((agent) => fitsThen(slotWithout(agent, leavingOn(agent))));
  const openedIds = new Set(opened.map(({ id }) => id));
  // A task is also in the way of an agent elsewhere, such as another of its rack.
  const limits = (spec.constraints ?? []).filter(isLimit).map(({ field }) => ({
    field,
    values: new Set(opened.map((agent) => fieldValue(slotOn(agent, []), field))),
  }));
  const blocks = (task: OwnTask): boolean =>
    openedIds.has(task.agentId) || limits.some(({ field, values }) => values.has(valueOf(task, field, agents)));
  return { hasRoom: active.some((agent) => fitsNow(slotWithout(agent, []))), tasks: [...outgoing].filter(blocks) };
}
