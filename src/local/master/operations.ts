// Reservations and volumes, by frameworks and by operators, and the feedback on them.
import type { Offer, Operation, OperationState, OperationStatus, Resource, scheduler } from '../../generated/types.js';
import { addResources, sameKind, subtractResources } from '../../mesos/resources.js';
import { badRequest, Refusal } from '../http/server.js';
import { newUuid, uuidText } from '../messages.js';
import { allocateTo, resourcesText } from '../resource-forms.js';
import { canTake } from './check-resources.js';
import type { Site } from './check-task.js';
import { conversionOf, type Conversion } from './conversions.js';
import { rescindOffer } from './offers.js';
import type { Agent, Framework, Master } from './state.js';

const convert = (resources: Resource[], { consumed, converted }: Conversion): Resource[] =>
  addResources(subtractResources(resources, consumed), converted);

const shortage = (available: Resource[], { consumed }: Conversion): string =>
  `${resourcesText(available)} does not contain ${resourcesText(consumed)}`;

function report(framework: Framework | undefined, status: OperationStatus): void {
  if (status.operation_id) framework?.send({ type: 'UPDATE_OPERATION_STATUS', update_operation_status: { status } });
}

export function dropOperation(framework: Framework, { id }: Offer.Operation, message: string): void {
  report(framework, { operation_id: id, state: 'OPERATION_ERROR', message });
}

function apply(
  master: Master,
  agent: Agent,
  info: Offer.Operation,
  conversion: Conversion,
  framework?: Framework,
): void {
  const agent_id = agent.info.id;
  const operation: Operation = {
    framework_id: framework?.info.id,
    agent_id,
    info,
    latest_status: { operation_id: info.id, state: 'OPERATION_PENDING', agent_id },
    uuid: { value: newUuid() },
  };
  if (info.id) agent.operations.set(uuidText(operation.uuid.value), operation);
  const total = (agent.total = convert(agent.total, conversion));
  agent.link?.send((port) => port.applyOperation(operation, total));
  master.allocator.onNextBeat();
}

const operationsOf = (master: Master, { id }: Framework): Operation[] =>
  [...master.agents.values()]
    .flatMap(({ operations }) => [...operations.values()])
    .filter(({ framework_id }) => framework_id?.value === id);

const findOperation = (master: Master, framework: Framework, id: string): Operation | undefined =>
  operationsOf(master, framework).find(({ info }) => info.id?.value === id);

function rescindOffersOf(master: Master, agent: Agent, needed: Resource[]): void {
  const isNeeded = (resource: Resource): boolean => needed.some((other) => sameKind(other, resource));
  for (const offer of agent.offers) if (offer.resources?.some(isNeeded)) rescindOffer(master, offer);
}

/** Returns what is available afterwards. */
export function operateOnOffer(
  master: Master,
  { framework, agent, role, available }: Site,
  info: Offer.Operation,
): Resource[] {
  try {
    const conversion = conversionOf(
      info,
      { principal: framework.info.principal, role, framework: framework.info },
      agent,
    );
    if (!canTake(available, conversion.consumed)) throw badRequest(shortage(available, conversion));
    // Others may have been offered a shared volume that is now destroyed.
    rescindOffersOf(
      master,
      agent,
      conversion.consumed.filter(({ shared }) => shared),
    );
    apply(master, agent, info, conversion, framework);
    return convert(available, conversion);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    dropOperation(framework, info, error.message);
    return available;
  }
}

/** An operator's operation takes back the offers that are in its way. */
export function operateOnAgent(
  master: Master,
  agentId: string | undefined,
  info: Offer.Operation,
  principal: string | undefined,
): void {
  const agent = master.agents.get(agentId ?? '');
  if (!agent) throw badRequest('No agent found with specified ID');
  const conversion = conversionOf(info, { principal }, agent);
  rescindOffersOf(master, agent, conversion.consumed);
  const free = allocateTo(undefined, subtractResources(agent.total, agent.used()));
  if (!canTake(free, conversion.consumed)) throw new Refusal(409, shortage(free, conversion));
  if (!agent.link) throw new Refusal(409, 'The agent is disconnected');
  apply(master, agent, info, conversion);
}

export function receiveOperationUpdate(master: Master, agent: Agent, operation: Operation): void {
  const key = uuidText(operation.uuid.value);
  if (!agent.operations.has(key)) return;
  agent.operations.set(key, operation);
  report(master.frameworks.get(operation.framework_id?.value ?? ''), operation.latest_status);
}

/** Tells frameworks what became of operations that the master can no longer follow. */
export function abandonOperations(
  master: Master,
  operations: Iterable<Operation>,
  state: OperationState,
  message: string,
): void {
  for (const { framework_id, agent_id, info } of operations) {
    report(master.frameworks.get(framework_id?.value ?? ''), { operation_id: info.id, state, message, agent_id });
  }
}

export function acknowledgeOperation({ link, operations }: Agent, framework: Framework, uuid: Uint8Array): void {
  if (!link) return;
  for (const [key, { framework_id, latest_status }] of operations) {
    if (framework_id?.value !== framework.id || uuidText(latest_status.uuid?.value) !== uuidText(uuid)) continue;
    operations.delete(key);
    link.send((port) => port.acknowledgeOperation(key));
  }
}

function unknownOperation({ registry, recoveredAgents }: Master, agentId = ''): [OperationState, string] {
  if (recoveredAgents.has(agentId)) return ['OPERATION_RECOVERING', 'Agent is recovered but has not re-registered'];
  if (registry.unreachable.has(agentId)) return ['OPERATION_UNREACHABLE', 'Agent is unreachable'];
  if (registry.gone.has(agentId)) return ['OPERATION_GONE_BY_OPERATOR', 'Agent marked gone by operator'];
  return ['OPERATION_UNKNOWN', 'Operation is unknown'];
}

export function reconcileOperations(
  master: Master,
  framework: Framework,
  { operations = [] }: scheduler.Call.ReconcileOperations,
): void {
  const restate = ({ latest_status }: Operation): void => report(framework, { ...latest_status, uuid: undefined });
  if (operations.length === 0) operationsOf(master, framework).forEach(restate);
  for (const { operation_id, agent_id } of operations) {
    const known = findOperation(master, framework, operation_id.value);
    const [state, why] = unknownOperation(master, agent_id?.value);
    if (known) restate(known);
    else report(framework, { operation_id, state, message: `Reconciliation: ${why}`, agent_id });
  }
}
