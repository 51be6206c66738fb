// Reservations and persistent volumes. They go through the operator API, so they need no offer and no framework.
import type { AgentRecord } from '../../../cluster/records.js';
import type { master, Resource } from '../../../generated/types.js';
import { diskName, goesWhole } from '../../../mesos/disks.js';
import { idProblem } from '../../../mesos/ids.js';
import { cutResources } from '../../../mesos/resource-cut.js';
import { formatResources } from '../../../mesos/resource-summary.js';
import { parseResources } from '../../../mesos/resource-text.js';
import { reservedRole, scalarOf, subtractResources, unusedResources } from '../../../mesos/resources.js';
import { formatMegabytes } from '../../../mesos/sizes.js';
import type { ActionInput } from '../../../rpc/actions.js';
import type { DiskChoice } from '../../../rpc/disk-choice.js';
import { invalid, MesosError } from '../../../util/errors.js';
import { listSome, quote } from '../../../util/text.js';
import { notFound } from '../naming.js';
import { needCluster, type ApiRequest } from '../request.js';
import { agentName, agentNames, chooseAgents, forEachAgent } from './agent-choice.js';
import { chosenDisks, otherDisks } from './disks.js';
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

const principalFor = async ({ framework }: ApiRequest, named: string | undefined): Promise<string | undefined> =>
  named ?? (await framework.ownership.principal(framework.state.frameworkId));

async function reserved(request: ApiRequest, resource: Resource, role: string, named?: string): Promise<Resource> {
  const principal = await principalFor(request, named);
  return { ...inNewFormat(resource), reservations: [{ type: 'DYNAMIC', role, principal }] };
}

function wanted(
  request: ApiRequest,
  { resources, role, principal, diskSource }: ActionInput<'reserve'>,
): Promise<Resource[]> {
  const parsed = parseResources(resources);
  if (parsed.length === 0) throw invalid("Name the resources, as in 'cpus:1;mem:512'.");
  if (diskSource !== undefined && !parsed.some(({ name }) => name === 'disk'))
    throw invalid("--disk-source needs an amount of disk among the resources, as in 'disk:1024'.");
  return Promise.all(
    parsed.map((resource) => reserved(request, resource, roleFor(request, role, resource), principal)),
  );
}

const freeOn = ({ framework }: ApiRequest, agent: AgentRecord): Resource[] =>
  unusedResources(
    agent.resources,
    framework.tasksOn(agent).flatMap((task) => task.resources),
  ).map(inNewFormat);

const operate = ({ framework }: ApiRequest, call: master.Call): Promise<unknown> =>
  framework.cluster.operator.call(call);

/** Cuts one resource out of `free`. A disk that is not named in full comes from one of those that were chosen. */
function cutExactly(
  agent: AgentRecord,
  free: Resource[],
  resource: Resource,
  { diskSource }: DiskChoice,
): Resource[] | undefined {
  const choices =
    resource.name === 'disk' && !resource.disk && diskSource !== undefined
      ? chosenDisks(agent, free, diskSource).map(({ disk }) => ({ ...resource, disk }))
      : [resource];
  for (const choice of choices) {
    const cut = cutResources(free, { resources: [choice] });
    if (!cut.fits) continue;
    const larger = cut.taken.find((piece) => scalarOf(piece) > scalarOf(resource));
    if (!larger) return cut.taken;
    throw invalid(
      `The ${diskName(larger)} on ${agentName(agent)} goes whole. Name all of it: disk:${scalarOf(larger)}.`,
    );
  }
  return undefined;
}

/** To be unreserved, resources must be named as they were reserved, with their principal and labels. */
function toUnreserve(request: ApiRequest, agent: AgentRecord, resources: Resource[], choice: DiskChoice): Resource[] {
  const dynamic = freeOn(request, agent).filter(
    (resource) => resource.reservations?.at(-1)?.type === 'DYNAMIC' && !resource.disk?.persistence,
  );
  let rest = dynamic;
  return resources.flatMap((resource) => {
    const taken = cutExactly(agent, rest, resource, choice);
    if (!taken)
      throw new MesosError(
        'refused',
        `${agentName(agent)} has too little ${resource.name} reserved and unused. Its free reservations: ${formatResources(dynamic) || 'none'}.${otherDisks(resource, dynamic)}`,
      );
    rest = subtractResources(rest, taken);
    return taken;
  });
}

const unreservedOn = (request: ApiRequest, agent: AgentRecord): Resource[] =>
  freeOn(request, agent).filter((resource) => reservedRole(resource) === '*' && !resource.revocable);

const tooLittle = (agent: AgentRecord, resource: Pick<Resource, 'name'>, free: Resource[]): MesosError =>
  new MesosError(
    'refused',
    `${agentName(agent)} has too little ${resource.name} unreserved and unused. It has ${formatResources(free) || 'nothing'} free.${otherDisks(resource, free)}`,
  );

function toReserve(request: ApiRequest, agent: AgentRecord, resources: Resource[], choice: DiskChoice): Resource[] {
  const free = unreservedOn(request, agent);
  let rest = free;
  return resources.flatMap(({ reservations, ...resource }) => {
    const taken = cutExactly(agent, rest, resource, choice);
    if (!taken) throw tooLittle(agent, resource, free);
    rest = subtractResources(rest, taken);
    return taken.map((piece) => ({ ...piece, reservations }));
  });
}

const describe = (resources: Resource[], { diskSource }: DiskChoice): string =>
  `${formatResources(resources)}${diskSource === undefined ? '' : ` (disk source ${diskSource})`}`;

function reservationHandler<Name extends 'reserve' | 'unreserve'>(verb: Capitalize<Name>): Handler<Name> {
  return {
    async plan(request, input) {
      const resources = await wanted(request, input);
      const agents = await chooseAgents(request, input);
      return {
        question: `${verb} ${describe(resources, input)} on ${agentNames(agents)}?`,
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
            reserve_resources: { ...target, resources: toReserve(request, agent, resources, input) },
          });
        else
          await operate(request, {
            type: 'UNRESERVE_RESOURCES',
            unreserve_resources: { ...target, resources: toUnreserve(request, agent, resources, input) },
          });
      });
      return { message: `${verb}d ${describe(resources, input)} on ${agentNames(agents)}.` };
    },
  };
}

export const reserve = reservationHandler<'reserve'>('Reserve');
export const unreserve = reservationHandler<'unreserve'>('Unreserve');

const volumeOn = (agent: AgentRecord, id: string): Resource | undefined =>
  agent.resources.find((resource) => resource.disk?.persistence?.id === id);

/** The disk for a volume, which is cut from a single reservation, and what of it has yet to be reserved. */
async function diskForVolume(
  request: ApiRequest,
  agent: AgentRecord,
  role: string,
  { megabytes, principal, diskSource }: ActionInput<'createVolume'>,
): Promise<{ disk: Resource; lacking: Resource[] }> {
  const disks = chosenDisks(agent, freeOn(request, agent), diskSource);
  const sized = (disk: Resource): Resource => (goesWhole(disk) ? disk : { ...disk, scalar: { value: megabytes } });
  const roomy = disks.find((disk) => reservedRole(disk) === role && scalarOf(disk) >= megabytes);
  if (roomy) return { disk: sized(roomy), lacking: [] };
  for (const unreserved of disks.filter((disk) => reservedRole(disk) === '*')) {
    const disk = await reserved(request, sized(unreserved), role, principal);
    const lacking = subtractResources([disk], disks);
    if (scalarOf(disk) >= megabytes && lacking.every((part) => scalarOf(part) <= scalarOf(unreserved)))
      return { disk, lacking };
  }
  throw tooLittle(agent, { name: 'disk' }, unreservedOn(request, agent));
}

export const createVolume: Handler<'createVolume'> = {
  async run(request, input) {
    const { id, shared } = input;
    const problem = idProblem(id);
    if (problem) throw invalid(`The volume's id ${quote(id)} ${problem}.`);
    if (!(input.megabytes > 0)) throw invalid('A volume needs a size above zero.');
    const role = roleFor(request, input.role);
    const agents = await chooseAgents(request, { agents: [input.agent] });
    let size = '';
    await forEachAgent(request, agents, async (agent) => {
      if (volumeOn(agent, id))
        throw new MesosError('refused', `${agentName(agent)} already has a volume ${quote(id)}.`);
      const target = { agent_id: { value: agent.id } };
      const { disk, lacking } = await diskForVolume(request, agent, role, input);
      if (lacking.length > 0)
        await operate(request, { type: 'RESERVE_RESOURCES', reserve_resources: { ...target, resources: lacking } });
      const persistence = { id, principal: await principalFor(request, input.principal) };
      const volume: Resource = {
        ...disk,
        disk: { ...disk.disk, persistence, volume: { container_path: id, mode: 'RW' } },
        shared: shared ? {} : undefined,
      };
      await operate(request, { type: 'CREATE_VOLUMES', create_volumes: { ...target, volumes: [volume] } });
      const source = disk.disk ? ` (${goesWhole(disk) ? 'all of' : 'from'} the ${diskName(disk)})` : '';
      size = `${formatMegabytes(scalarOf(disk))}${source}`;
    });
    return {
      message: `Created the ${shared ? 'shared ' : ''}volume ${id} of ${size} on ${agentNames(agents)}, for the role ${role}.`,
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
  const users = request.framework
    .tasksOn(agent)
    .filter((task) => task.resources.some((resource) => resource.disk?.persistence?.id === id))
    .map((task) => task.name);
  if (users.length > 0)
    throw new MesosError(
      'refused',
      `The volume ${id} is in use by ${listSome(users)}. Kill ${users.length > 1 ? 'those' : 'that'} first.`,
    );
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
