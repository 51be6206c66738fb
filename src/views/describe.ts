// Events and states in words, for the UI and for tables alike. Callers make the text printable.
import { describeCause } from '../mesos/causes.js';
import { describeWaitStatus } from '../mesos/exit-codes.js';
import { formatSummary } from '../mesos/resource-summary.js';
import { formatBytes } from '../mesos/sizes.js';
import { shortState } from '../mesos/task-states.js';
import { count, listSome } from '../util/text.js';
import type { EventRow } from './events.js';
import type { LossRow, MessageRow } from './rows.js';

/** What a colour should say. */
export type Tone = 'good' | 'busy' | 'warning' | 'bad' | 'quiet';

const STATE_TONES: Record<Tone, string[]> = {
  good: ['running', 'active', 'back', 'accepted'],
  busy: ['staging', 'starting', 'waiting', 'scheduled'],
  warning: ['killing', 'disconnected', 'deactivated', 'draining', 'drained', 'unknown', 'negotiable', 'down'],
  bad: ['failed', 'error', 'lost', 'dropped', 'unreachable', 'gone', 'gone_by_operator', 'strict'],
  quiet: ['finished', 'killed', 'cancelled', 'declined'],
};
const TONE_OF_STATE = new Map(
  Object.entries(STATE_TONES).flatMap(([tone, states]) => states.map((state) => [state, tone as Tone] as const)),
);

/** For the state of a task, an agent, a job, a loss or a preemption. */
export const stateTone = (state: string): Tone | undefined => TONE_OF_STATE.get(shortState(state));

/** The end of an id that Mesos made (`O12`, `S3`), which is enough to name it. */
export const shortId = (id: string): string => /^[\da-f]{8}-[\da-f-]{27}-(\w+)$/.exec(id)?.[1] ?? id;

/** A message's text, or hex for bytes that are not text. */
export function messageText({ text, base64, size }: Pick<MessageRow, 'text' | 'base64' | 'size'>): string {
  const bytes = text === null ? Buffer.from(base64 ?? '', 'base64') : Buffer.from(text);
  return `${text ?? bytes.toString('hex')}${bytes.length < size ? `… (${formatBytes(size)})` : ''}`;
}

/** `a1`, or `12 agents of rack:r12`. */
export function lossSubject(loss: LossRow): string {
  const [only] = loss.agents;
  if (loss.count === 1 && only) return only.hostname ?? shortId(only.id);
  return `${count(loss.count, 'agent')}${loss.shared ? ` of ${loss.shared}` : ''}`;
}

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
