import { shortState } from '../mesos/task-states.js';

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
