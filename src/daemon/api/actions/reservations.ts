// Reservations and persistent volumes. They go through the operator API, so they need no offer and no framework.
import type { AgentRecord } from '../../../cluster/records.js';
import type { master, Resource } from '../../../generated/types.js';
import { idProblem } from '../../../mesos/ids.js';
import { cutResources } from '../../../mesos/resource-cut.js';
import { formatResources } from '../../../mesos/resource-summary.js';
import { parseResources } from '../../../mesos/resource-text.js';
import { addResources, reservedRole, scalarOf, scalarResource, subtractResources } from '../../../mesos/resources.js';
import { formatMegabytes } from '../../../mesos/sizes.js';
import type { ActionInput } from '../../../rpc/actions.js';
import { invalid, MesosError } from '../../../util/errors.js';
import { quote } from '../../../util/text.js';
import { notFound } from '../naming.js';
import { needCluster, type ApiRequest } from '../request.js';
import { agentName, agentNames, chooseAgents, forEachAgent } from './agent-choice.js';
import type { Handler } from './handler.js';

function roleFor({ framework }: ApiRequest, given: string | undefined, resource?: Resource): string {
  const own = framework.store.settings.roles.filter((role) => role !== '*');
  const role =
    resource && reservedRole(resource) !== '*'
      ? reservedRole(resource)
      : (given ?? (own.length === 1 ? own[0] : undefined));
  if (role === undefined || role === '*') throw invalid('Name the role that the reservation is for, with --role.');
  return role;
}

/** The master lists resources in both of its formats at once, but takes only one. */
const inNewFormat = ({
  role: _role,
  reservation: _reservation,
  allocation_info: _allocation,
  ...resource
}: Resource): Resource => resource;

async function reserved(
  { framework }: ApiRequest,
  resource: Resource,
  role: string,
  named?: string,
): Promise<Resource> {
  const principal = named ?? (await framework.ownership.principal(framework.state.frameworkId));
  return { ...inNewFormat(resource), reservations: [{ type: 'DYNAMIC', role, principal }] };
}

function wanted(request: ApiRequest, { resources, role, principal }: ActionInput<'reserve'>): Promise<Resource[]> {
  const parsed = parseResources(resources);
  if (parsed.length === 0) throw invalid("Name the resources, as in 'cpus:1;mem:512'.");
  return Promise.all(
    parsed.map((resource) => reserved(request, resource, roleFor(request, role, resource), principal)),
  );
}

const freeOn = ({ framework }: ApiRequest, agent: AgentRecord): Resource[] =>
  subtractResources(
    agent.resources,
    framework.tasksOn(agent).flatMap((task) => task.resources),
  ).map(inNewFormat);

const operate = ({ framework }: ApiRequest, call: master.Call): Promise<unknown> =>
  framework.cluster.operator.call(call);

/** To be unreserved, resources must be named as they were reserved, with their principal and labels. */
function toUnreserve(request: ApiRequest, agent: AgentRecord, resources: Resource[]): Resource[] {
  const dynamic = freeOn(request, agent).filter((resource) => resource.reservations?.at(-1)?.type === 'DYNAMIC');
  const cut = cutResources(dynamic, { resources });
  if (cut.fits) return cut.taken;
  const has = formatResources(dynamic.filter((resource) => !resource.disk?.persistence)) || 'none';
  throw new MesosError(
    'refused',
    `${agentName(agent)} has too little ${cut.lacking} reserved and unused. Its free reservations: ${has}.`,
  );
}

function toReserve(request: ApiRequest, agent: AgentRecord, resources: Resource[]): Resource[] {
  const free = freeOn(request, agent).filter((resource) => reservedRole(resource) === '*');
  const cut = cutResources(free, {
    resources: resources.map(({ reservations: _reservations, ...resource }) => resource),
  });
  if (cut.fits) return resources;
  throw new MesosError(
    'refused',
    `${agentName(agent)} has too little ${cut.lacking} unreserved and unused. It has ${formatResources(free) || 'nothing'} free.`,
  );
}

function reservationHandler<Name extends 'reserve' | 'unreserve'>(verb: Capitalize<Name>): Handler<Name> {
  return {
    async plan(request, input) {
      const resources = await wanted(request, input);
      const agents = await chooseAgents(request, input);
      return {
        question: `${verb} ${formatResources(resources)} on ${agentNames(agents)}?`,
        input: { ...input, agents: agents.map(({ id }) => id) },
      };
    },
    async run(request, input) {
      const resources = await wanted(request, input);
      const agents = await chooseAgents(request, input);
      await forEachAgent(request, agents, async (agent) => {
        const target = { agent_id: { value: agent.id } };
        if (verb === 'Reserve')
          await operate(request, {
            type: 'RESERVE_RESOURCES',
            reserve_resources: { ...target, resources: toReserve(request, agent, resources) },
          });
        else
          await operate(request, {
            type: 'UNRESERVE_RESOURCES',
            unreserve_resources: { ...target, resources: toUnreserve(request, agent, resources) },
          });
      });
      return { message: `${verb}d ${formatResources(resources)} on ${agentNames(agents)}.` };
    },
  };
}

export const reserve = reservationHandler<'reserve'>('Reserve');
export const unreserve = reservationHandler<'unreserve'>('Unreserve');

const volumeOn = (agent: AgentRecord, id: string): Resource | undefined =>
  agent.resources.find((resource) => resource.disk?.persistence?.id === id);

export const createVolume: Handler<'createVolume'> = {
  async run(request, { agent: name, id, megabytes, role: given, principal }) {
    const problem = idProblem(id);
    if (problem) throw invalid(`The volume's id ${quote(id)} ${problem}.`);
    if (!(megabytes > 0)) throw invalid('A volume needs a size above zero.');
    const role = roleFor(request, given);
    const agents = await chooseAgents(request, { agents: [name] });
    await forEachAgent(request, agents, async (agent) => {
      if (volumeOn(agent, id))
        throw new MesosError('refused', `${agentName(agent)} already has a volume ${quote(id)}.`);
      const target = { agent_id: { value: agent.id } };
      const disk = await reserved(request, scalarResource('disk', megabytes), role, principal);
      const plain = freeOn(request, agent).filter(
        (resource) => resource.name === 'disk' && !resource.disk && reservedRole(resource) === role,
      );
      // A volume is cut from a single reservation.
      const roomy = plain.find((resource) => scalarOf(resource) >= megabytes);
      const lacking = roomy ? [] : subtractResources([disk], addResources(plain));
      if (lacking.length > 0)
        await operate(request, {
          type: 'RESERVE_RESOURCES',
          reserve_resources: { ...target, resources: toReserve(request, agent, lacking) },
        });
      const persistence = { id, principal: disk.reservations?.[0]?.principal };
      const volume: Resource = {
        ...(roomy ?? disk),
        scalar: disk.scalar,
        disk: { persistence, volume: { container_path: id, mode: 'RW' } },
      };
      await operate(request, { type: 'CREATE_VOLUMES', create_volumes: { ...target, volumes: [volume] } });
    });
    return {
      message: `Created the volume ${id} of ${formatMegabytes(megabytes)} on ${agentNames(agents)}, for the role ${role}.`,
    };
  },
};

async function findVolume(
  request: ApiRequest,
  { id, agent: name }: ActionInput<'destroyVolume'>,
): Promise<[AgentRecord, Resource]> {
  const { cluster } = request.framework;
  await needCluster(request);
  await cluster.gauges.refresh(true);
  const holders = (name === undefined ? [...cluster.state.agents.byId.values()] : [request.names.agent(name)]).filter(
    (agent) => volumeOn(agent, id),
  );
  const [agent] = holders;
  if (!agent) throw notFound('volume', id, 'volume list');
  if (holders.length > 1)
    throw new MesosError(
      'ambiguous',
      `There is a volume ${quote(id)} on each of ${agentNames(holders)}. Name the agent.`,
    );
  const user = request.framework
    .tasksOn(agent)
    .find((task) => task.resources.some((resource) => resource.disk?.persistence?.id === id));
  if (user) throw new MesosError('refused', `The volume ${id} is in use by ${user.name}. Kill that first.`);
  return [agent, inNewFormat(volumeOn(agent, id) as Resource)];
}

export const destroyVolume: Handler<'destroyVolume'> = {
  async plan(request, input) {
    const [agent, volume] = await findVolume(request, input);
    return {
      question: `Destroy the volume ${input.id} on ${agentName(agent)}?`,
      details: [
        `Its data is deleted. Its ${formatMegabytes(scalarOf(volume))} of disk stay reserved for ${reservedRole(volume)}.`,
      ],
      input: { ...input, agent: agent.id },
    };
  },
  async run(request, input) {
    const [agent, volume] = await findVolume(request, input);
    await forEachAgent(request, [agent], () =>
      operate(request, {
        type: 'DESTROY_VOLUMES',
        destroy_volumes: { agent_id: { value: agent.id }, volumes: [volume] },
      }),
    );
    return {
      message: `Destroyed the volume ${input.id} on ${agentName(agent)}. Its disk stays reserved for ${reservedRole(volume)}.`,
    };
  },
};
