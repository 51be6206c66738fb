// What `events` reports. As with rows, a field may be added but never renamed or removed.
import type { Time } from '../util/time.js';
import type { AgentRow } from './agents.js';
import type { MessageRow } from './messages.js';
import type { OfferRow } from './offers.js';
import type { PreemptionRow } from './preemptions.js';
import type { TaskRow } from './tasks.js';

export type TaskUpdate = Pick<
  TaskRow,
  | 'id'
  | 'name'
  | 'state'
  | 'ended'
  | 'agent_id'
  | 'hostname'
  | 'resources'
  | 'reason'
  | 'message'
  | 'exit_code'
  | 'healthy'
  | 'framework_id'
  | 'job'
  | 'cause'
  | 'attempt'
> & { task_id: string };

export type EventBody =
  | { type: 'connected'; framework_id: string; master: string }
  | { type: 'disconnected'; message: string }
  | ({ type: 'offer' } & OfferRow)
  | { type: 'offer_rescinded'; id: string; agent_id: string; hostname: string }
  | ({ type: 'task_update' } & TaskUpdate)
  | ({ type: 'message' } & Omit<MessageRow, 'seq' | 'time'>)
  | ({
      type: 'agent_lost' | 'agent_back' | 'agent_changed';
      agent_id: string;
      /** Our tasks on it. */ task_ids: string[];
    } & AgentRow)
  | {
      type: 'executor_lost';
      executor_id: string;
      agent_id: string;
      hostname: string | null;
      /** A wait status. */ status: number | null;
      exit_code: number | null;
    }
  | ({ type: 'preemption' } & PreemptionRow)
  | { type: 'error'; message: string };

export type EventRow = EventBody & { seq: number; time: Time };

export type EventType = EventBody['type'];

export const EVENT_TYPES: readonly EventType[] = [
  'connected',
  'disconnected',
  'offer',
  'offer_rescinded',
  'task_update',
  'message',
  'agent_lost',
  'agent_back',
  'agent_changed',
  'executor_lost',
  'preemption',
  'error',
];
