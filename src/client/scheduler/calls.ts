// Builds the scheduler's calls. The driver adds the framework's id.
import type { Filters, Offer, OperationStatus, scheduler, TaskStatus } from '../../generated/types.js';
import type { ExecutorAddress, ExecutorMessage, OfferFilter, OperationAddress, TaskAddress } from './types.js';

type Call = scheduler.Call;

const id = (value: string): { value: string } => ({ value });

const optionalId = (value: string | undefined): { value: string } | undefined =>
  value === undefined ? undefined : { value };

const filters = ({ refuseMs }: OfferFilter): Filters | undefined =>
  refuseMs === undefined ? undefined : { refuse_seconds: refuseMs / 1000 };

export const accept = (offerIds: string[], operations: Offer.Operation[], filter: OfferFilter): Call => ({
  type: 'ACCEPT',
  accept: { offer_ids: offerIds.map(id), operations, filters: filters(filter) },
});

export const decline = (offerIds: string[], filter: OfferFilter): Call => ({
  type: 'DECLINE',
  decline: { offer_ids: offerIds.map(id), filters: filters(filter) },
});

export const acceptInverseOffers = (ids: string[], filter: OfferFilter): Call => ({
  type: 'ACCEPT_INVERSE_OFFERS',
  accept_inverse_offers: { inverse_offer_ids: ids.map(id), filters: filters(filter) },
});

export const declineInverseOffers = (ids: string[], filter: OfferFilter): Call => ({
  type: 'DECLINE_INVERSE_OFFERS',
  decline_inverse_offers: { inverse_offer_ids: ids.map(id), filters: filters(filter) },
});

export const kill = ({ taskId, agentId }: TaskAddress, graceMs: number | undefined): Call => ({
  type: 'KILL',
  kill: {
    task_id: id(taskId),
    agent_id: optionalId(agentId),
    kill_policy:
      graceMs === undefined ? undefined : { grace_period: { nanoseconds: BigInt(Math.round(graceMs * 1e6)) } },
  },
});

/** Nothing for an update with no uuid, which is the master's own word. */
export const acknowledge = ({ agent_id, task_id, uuid }: TaskStatus): Call | undefined =>
  uuid?.length && agent_id ? { type: 'ACKNOWLEDGE', acknowledge: { agent_id, task_id, uuid } } : undefined;

export function acknowledgeOperation(status: OperationStatus): Call | undefined {
  const { agent_id, resource_provider_id, operation_id, uuid } = status;
  if (!uuid || !operation_id) return undefined;
  return {
    type: 'ACKNOWLEDGE_OPERATION_STATUS',
    acknowledge_operation_status: { agent_id, resource_provider_id, operation_id, uuid: uuid.value },
  };
}

export const reconcile = (tasks: TaskAddress[]): Call => ({
  type: 'RECONCILE',
  reconcile: { tasks: tasks.map(({ taskId, agentId }) => ({ task_id: id(taskId), agent_id: optionalId(agentId) })) },
});

export const reconcileOperations = (operations: OperationAddress[]): Call => ({
  type: 'RECONCILE_OPERATIONS',
  reconcile_operations: {
    operations: operations.map(({ operationId, agentId, resourceProviderId }) => ({
      operation_id: id(operationId),
      agent_id: optionalId(agentId),
      resource_provider_id: optionalId(resourceProviderId),
    })),
  },
});

export const message = ({ agentId, executorId, data }: ExecutorMessage): Call => ({
  type: 'MESSAGE',
  message: { agent_id: id(agentId), executor_id: id(executorId), data },
});

export const shutdown = ({ agentId, executorId }: ExecutorAddress): Call => ({
  type: 'SHUTDOWN',
  shutdown: { agent_id: id(agentId), executor_id: id(executorId) },
});
