import { describeCause } from '../mesos/causes.js';
import { describeWaitStatus } from '../mesos/exit-codes.js';
import { shortId } from '../mesos/ids.js';
import { formatSummary } from '../mesos/resource-summary.js';
import { shortState } from '../mesos/task-states.js';
import { listSome } from '../util/text.js';
import type { Time } from '../util/time.js';
import { AGENT_STATES, type AgentRow } from './agents.js';
import { timeColumn } from './columns.js';
import { DIRECTIONS, messageText, type MessageRow } from './messages.js';
import type { OfferRow } from './offers.js';
import { PREEMPTION_KINDS, type PreemptionRow } from './preemptions.js';
import { TASK_STATE, type TaskFields } from './tasks.js';
import { stateTone, type Tone } from './tone.js';
import { YES_OR_NO, type View } from './view.js';

export type EventBody =
  | { type: 'connected'; framework_id: string; master: string }
  | { type: 'disconnected'; message: string }
  | ({ type: 'offer' } & OfferRow)
  | { type: 'offer_rescinded'; id: string; agent_id: string; hostname: string }
  | ({ type: 'task_update'; task_id: string } & TaskFields)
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
  | { type: 'error'; message: string; /** It stands for events that are missing. */ missed?: true };

export type SeenEvent = EventBody & { seq: number; time: Time; rebuilt?: undefined };

/** One that the daemon did not see, but worked out from what the master still knows. */
export type RebuiltEvent = EventBody & {
  type: 'task_update' | 'agent_lost';
  seq?: undefined;
  time: Time;
  rebuilt: true;
};

export type EventRow = SeenEvent | RebuiltEvent;

export const isGap = (event: EventRow): boolean => event.type === 'error' && event.missed === true;

export const seqText = ({ seq }: EventRow): string => String(seq ?? 'rebuilt');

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

export function describeEvent(event: EventRow): string {
  const host = 'hostname' in event ? (event.hostname ?? shortId(event.agent_id)) : '';
  switch (event.type) {
    case 'connected':
      return `connected to ${event.master} as framework ${shortId(event.framework_id)}`;
    case 'disconnected':
      return `disconnected: ${event.message}`;
    case 'offer':
      return `offer ${shortId(event.id)} from ${host}: ${formatSummary(event.resources)}`;
    case 'offer_rescinded':
      return `offer ${shortId(event.id)} from ${host} rescinded`;
    case 'task_update': {
      const health = event.healthy === null || event.ended ? '' : event.healthy ? ', healthy' : ', unhealthy';
      const cause = event.cause ? ` (it ${describeCause(event.cause)})` : '';
      return `${event.name} ${shortState(event.state)} on ${host}${health}${cause}${event.message ? `: ${event.message}` : ''}`;
    }
    case 'message':
      return `${event.direction === 'sent' ? 'to' : 'from'} ${event.name ?? event.executor_id}: ${messageText(event)}`;
    case 'agent_lost':
      return `agent ${host} lost (${event.state})${event.task_ids.length > 0 ? `, with ${listSome(event.task_ids, 3)}` : ''}`;
    case 'agent_back':
      return `agent ${host} is back`;
    case 'agent_changed':
      return `agent ${host} is ${event.state}`;
    case 'executor_lost':
      return `executor ${event.executor_id} on ${host} ${event.status === null ? 'ended' : describeWaitStatus(event.status)}`;
    case 'preemption':
      return `${host} ${event.kind === 'strict' ? 'takes' : 'asks for'} ${listSome(event.task_names, 3)} (${event.cause.replace('_', ' ')}${event.answer ? `, ${event.answer}` : ''})`;
    case 'error':
      return event.message;
  }
}

export function eventTone(event: EventRow): Tone | undefined {
  switch (event.type) {
    case 'task_update':
    case 'agent_changed':
      return stateTone(event.state);
    case 'executor_lost':
      return event.exit_code === 0 ? 'quiet' : 'bad';
    case 'agent_lost':
    case 'error':
      return 'bad';
    case 'disconnected':
    case 'preemption':
      return 'warning';
    case 'connected':
    case 'agent_back':
      return 'good';
    case 'offer':
    case 'offer_rescinded':
      return 'quiet';
    case 'message':
      return undefined;
  }
}

export const events: View<EventRow> = {
  title: 'Events',
  digit: 3,
  summary: 'Show what happened',
  belongsTo: 'framework',
  columns: [
    { key: 'seq', text: seqText, alignRight: true, dropRank: 4 },
    timeColumn('time', (row) => row.time, 'clock'),
    { key: 'type', text: (row) => row.type, tone: eventTone, dropRank: 3 },
    { key: 'event', text: describeEvent, tone: eventTone },
  ],
  newestFirst: true,
  fields: {
    type: { choices: EVENT_TYPES },
    state: { ...TASK_STATE, choices: [...new Set([...TASK_STATE.choices, ...AGENT_STATES])] },
    kind: { choices: PREEMPTION_KINDS },
    direction: { choices: DIRECTIONS },
    ended: YES_OR_NO,
    healthy: YES_OR_NO,
  },
  everyFramework: true,
  empty: { text: 'Nothing has happened yet.', ui: 'Nothing has happened yet. Press {help} for a tour.' },
  idOf: seqText,
  keyOf: (row) =>
    row.rebuilt
      ? [row.time, row.type === 'task_update' && [row.framework_id, row.state], 'id' in row && row.id].join()
      : seqText(row),
  subjectOf: (row) =>
    'id' in row ? row.id : ('task_id' in row && row.task_id) || ('executor_id' in row ? row.executor_id : seqText(row)),
};
