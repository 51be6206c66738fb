import type { scheduler } from '../../generated/types.js';
import type { SchedulerEvents } from './types.js';

type Emitted = { [Name in keyof SchedulerEvents]: [Name, ...SchedulerEvents[Name]] }[keyof SchedulerEvents];

/** Our event for one of the master's that needs no bookkeeping. Nothing for a heartbeat, or a newer master's event. */
export function translate(event: scheduler.Event): Emitted | undefined {
  if (event.offers) return ['offers', event.offers.offers ?? []];
  if (event.rescind) return ['offerRescinded', event.rescind.offer_id.value];
  if (event.inverse_offers) return ['inverseOffers', event.inverse_offers.inverse_offers ?? []];
  if (event.rescind_inverse_offer) return ['inverseOfferRescinded', event.rescind_inverse_offer.inverse_offer_id.value];
  if (event.update_operation_status) return ['operationUpdate', event.update_operation_status.status];
  if (event.message) {
    const { agent_id, executor_id, data } = event.message;
    return ['frameworkMessage', { agentId: agent_id.value, executorId: executor_id.value, data }];
  }
  const { agent_id, executor_id, status } = event.failure ?? {};
  if (!agent_id) return undefined;
  if (!executor_id) return ['agentLost', agent_id.value];
  return ['executorLost', { agentId: agent_id.value, executorId: executor_id.value, status }];
}
