// The fields whose values are a closed set, so that a filter can refuse a misspelt one.
import { shortState, TASK_STATES } from '../../../mesos/task-states.js';
import type { ViewName } from '../../../rpc/queries.js';
import { EVENT_TYPES } from '../../../views/events.js';
import type { AgentState, JobState, LossRow, MaintenanceRow, MessageRow, PreemptionRow } from '../../../views/rows.js';
import type { FieldRule, FieldRules } from './filter.js';

/** Given as a record, so that the compiler notices a value that is left out. */
const oneOf = <Value extends string>(values: Record<Value, true>): { choices: string[] } => ({
  choices: Object.keys(values),
});

const YES_OR_NO: FieldRule = { choices: ['true', 'false'] };

const AGENT_STATE = oneOf<AgentState>({
  active: true,
  disconnected: true,
  deactivated: true,
  draining: true,
  drained: true,
  unreachable: true,
  gone: true,
});

export const TASK_STATE = { choices: TASK_STATES.map(shortState), spellings: TASK_STATES };

const PREEMPTION_KIND = oneOf<PreemptionRow['kind']>({ strict: true, negotiable: true });
const PREEMPTION_CAUSE = oneOf<PreemptionRow['cause']>({
  maintenance: true,
  drain: true,
  machine_down: true,
  revoked: true,
});
const DIRECTION = oneOf<MessageRow['direction']>({ sent: true, received: true });

/** Those of tasks are beside their fields, in `task-fields.ts`. */
export const FIELD_RULES: Partial<Record<ViewName, FieldRules>> = {
  agents: { state: AGENT_STATE },
  frameworks: { state: { choices: ['connected', 'disconnected'] }, connected: YES_OR_NO, ours: YES_OR_NO },
  jobs: {
    state: oneOf<JobState>({ waiting: true, running: true, finished: true, failed: true, cancelled: true }),
    ended: YES_OR_NO,
  },
  preemptions: {
    kind: PREEMPTION_KIND,
    cause: { ...PREEMPTION_CAUSE, spellings: PREEMPTION_CAUSE.choices.map((cause) => cause.replace('_', ' ')) },
    answer: { choices: ['needed', 'accepted', 'declined', 'done'], ended: ['done'] },
    done: { ...YES_OR_NO, ended: ['true'] },
  },
  events: {
    type: { choices: EVENT_TYPES },
    state: { ...TASK_STATE, choices: [...new Set([...TASK_STATE.choices, ...AGENT_STATE.choices])] },
    kind: PREEMPTION_KIND,
    direction: DIRECTION,
    ended: YES_OR_NO,
    healthy: YES_OR_NO,
  },
  messages: { direction: DIRECTION, way: { choices: ['to', 'from'] } },
  losses: { state: oneOf<LossRow['state']>({ disconnected: true, unreachable: true, gone: true, back: true }) },
  maintenance: { state: oneOf<MaintenanceRow['state']>({ scheduled: true, down: true }) },
};
