// What the detail page says of each kind of row.
import { describeCause } from '../../mesos/causes.js';
import { formatDuration } from '../../mesos/durations.js';
import { shortId } from '../../mesos/ids.js';
import { formatAmount, formatAttributes, formatByRole, formatSummary, scalarIn } from '../../mesos/resource-summary.js';
import { formatBytes } from '../../mesos/sizes.js';
import { shortState } from '../../mesos/task-states.js';
import { count } from '../../util/text.js';
import { clock, type Time } from '../../util/time.js';
import type { AgentRow } from '../../views/agents.js';
import { describeEvent, eventTone } from '../../views/events.js';
import { viewNamed } from '../../views/index.js';
import { lossSubject, type LossRow } from '../../views/losses.js';
import { messageText } from '../../views/messages.js';
import type { PreemptionRow } from '../../views/preemptions.js';
import type { TaskRow } from '../../views/tasks.js';
import { stateTone, type Tone } from '../../views/tone.js';
import { bar } from '../draw/text.js';
import { idOf, type Subject } from '../views.js';

/** One with no value is left out. */
export type Fact = [label: string, value: string | null | false, tone?: Tone | undefined];

const state = (name: string): Fact => ['State', shortState(name), stateTone(name)];

const place = (row: { hostname: string | null; agent_id: string }): Fact => [
  'Agent',
  `${row.hostname ?? '(unknown)'}  ${row.agent_id}`,
];

/** The date shows only if it is not today's. */
export function when(time: Time | null): string | null {
  if (time === null) return null;
  const day = new Date(time).toDateString();
  return day === new Date().toDateString() ? clock(time) : `${day} ${clock(time)}`;
}

function countdown(time: Time | null, now: number): string | null {
  if (time === null) return null;
  const seconds = Math.ceil((Date.parse(time) - now) / 1000);
  return `${when(time)}, ${seconds > 0 ? `in ${formatDuration(seconds * 1000)}` : 'already past'}`;
}

/** The label shows on the first line only. */
const list = (label: string, values: string[]): Fact[] => values.map((value, index) => [index ? '' : label, value]);

const taskFacts = (task: TaskRow): Fact[] => [
  ['Id', task.id],
  state(task.state),
  ['Kill', task.kill_pending && !task.ended && 'requested, and sent again until the task ends', 'warning'],
  [
    'Health',
    task.healthy !== null && !task.ended && (task.healthy ? 'healthy' : 'unhealthy'),
    task.healthy ? 'good' : 'bad',
  ],
  ['Cause', task.cause && `it ${describeCause(task.cause)}`],
  ['Exit code', task.exit_code !== null && String(task.exit_code)],
  ['Reason', task.reason],
  ['Message', task.message],
  place(task),
  ['Framework', task.framework],
  ['Job', task.job && `${task.job}, instance ${task.index}${task.attempt ? `, attempt ${task.attempt}` : ''}`],
  ['Resources', formatSummary(task.resources)],
  ['Messages', !task.ended && (task.hears_messages ? 'can be sent to it' : 'cannot be sent to it')],
];

function agentFacts(agent: AgentRow, now: number): Fact[] {
  const allocation = Object.entries(agent.resources).map(([name, amount]): Fact => {
    if (typeof amount !== 'number') return [name, formatAmount(name, amount)];
    const used = scalarIn(agent.used, name);
    return [name, `${bar(used / (amount || 1), 24)}  ${formatAmount(name, used)} of ${formatAmount(name, amount)}`];
  });
  return [
    ['Id', agent.id],
    state(agent.state),
    ['Lost at', when(agent.lost_at)],
    ['Maintenance', countdown(agent.maintenance_at, now), 'warning'],
    ['Attributes', formatAttributes(agent.attributes)],
    ...allocation,
    ['Offered', formatSummary(agent.offered ?? {})],
    ['Reserved', formatByRole(agent.reserved_by_role ?? {})],
    ['Free', formatSummary(agent.free ?? {})],
  ];
}

const preemptionFacts = (row: PreemptionRow, now: number): Fact[] => [
  ['Id', row.id],
  [
    'Kind',
    row.kind === 'strict'
      ? 'strict: the cluster stops the tasks without asking'
      : 'negotiable: we may accept or decline',
    stateTone(row.kind),
  ],
  ['Cause', row.cause.replace('_', ' ')],
  place(row),
  ['Deadline', !row.done && (countdown(row.deadline, now) ?? 'none was given')],
  ['Answer', row.answer ?? (row.kind === 'negotiable' && !row.done && 'none yet')],
  ['At stake', formatSummary(row.resources)],
  ...list(row.done ? 'Ended tasks' : 'Tasks', row.task_names),
];

const lossFacts = (loss: LossRow): Fact[] => [
  state(loss.state),
  ['Lost at', when(loss.lost_at) ?? 'not known'],
  ['Back at', when(loss.returned_at)],
  ['Note', loss.note],
  ...list(
    'Agents',
    loss.agents.map(({ id, hostname, back }) => `${hostname ?? '(unknown)'}  ${id}${back ? '  back' : ''}`),
  ),
  ['Affected', count(loss.task_count, 'task')],
  ...list(
    '',
    loss.tasks.map((task) => `${task.name} of ${task.framework}  ${task.id}`),
  ),
];

export function factsOf({ view, row }: Subject, now: number): { title: string; facts: Fact[] } {
  switch (view) {
    case 'tasks':
      return { title: `Task ${row.name}`, facts: taskFacts(row) };
    case 'agents':
      return { title: `Agent ${row.hostname ?? shortId(row.id)}`, facts: agentFacts(row, now) };
    case 'preemptions':
      return { title: `Preemption on ${row.hostname ?? shortId(row.agent_id)}`, facts: preemptionFacts(row, now) };
    case 'losses':
      return { title: `Loss of ${lossSubject(row)}`, facts: lossFacts(row) };
    case 'offers': {
      const byRole = Object.entries(row.resources_by_role).map(([role, resources]): Fact => [
        role === '*' ? 'Unreserved' : `Reserved for ${role}`,
        formatSummary(resources),
      ]);
      const facts: Fact[] = [
        ['Id', row.id],
        place(row),
        ['Framework', row.framework ?? null],
        ['Offered to role', row.role],
        ...byRole,
        ['Attributes', formatAttributes(row.attributes)],
        ['First seen', when(row.first_seen_at ?? null)],
        ['Held until', countdown(row.expires_at, now)],
        ['Maintenance', countdown(row.maintenance_at, now), 'warning'],
      ];
      return { title: `Offer ${shortId(row.id)}`, facts };
    }
    case 'jobs': {
      const unreachable = row.unreachable > 0 ? `${row.unreachable} unreachable, ` : '';
      const ended = row.finished + row.failed;
      const counts = `${row.running} running, ${unreachable}${row.queued} queued, ${row.finished} finished, ${row.failed} failed`;
      const facts: Fact[] = [
        [
          'State',
          row.state,
          viewNamed(view)
            .columns.find(({ key }) => key === 'state')
            ?.tone?.(row),
        ],
        ['Instances', `${row.instances}: ${counts}`],
        row.service
          ? ['Healthy', `${bar(row.healthy / (row.instances || 1), 24)}  ${row.healthy} of ${row.instances}`]
          : ['Progress', `${bar(ended / (row.instances || 1), 24)}  ${ended} of ${row.instances} ended`],
        ['Restarts', row.restarts > 0 && String(row.restarts), 'warning'],
        ['Waiting for', row.waiting_for, 'warning'],
        ['Failure', row.failure, 'bad'],
        ['Submitted', when(row.submitted_at)],
      ];
      return { title: `${row.service ? 'Service' : 'Job'} ${row.name}`, facts };
    }
    case 'frameworks': {
      const facts: Fact[] = [
        ['Id', `${row.id}${row.ours ? '  (ours)' : ''}`],
        ['State', row.connected ? 'connected' : 'disconnected', row.connected ? 'good' : 'warning'],
        ['Roles', row.roles.join(', ')],
        ['User', row.user],
        ['Uses', formatSummary(row.used)],
      ];
      return { title: `Framework ${row.name}`, facts };
    }
    case 'executors':
      return { title: `Executor ${row.id}`, facts: [['Name', row.name], place(row), ['Framework', row.framework]] };
    case 'events':
      return {
        title: `Event ${row.seq ?? '(rebuilt)'}`,
        facts: [
          ['Time', when(row.time)],
          ['Event', describeEvent(row), eventTone(row)],
        ],
      };
    case 'messages':
      return {
        title: `Message ${row.direction === 'sent' ? 'to' : 'from'} ${row.name ?? row.executor_id}`,
        facts: [
          ['Time', when(row.time)],
          ['Size', formatBytes(row.size)],
          ...list('Text', messageText(row).split('\n')),
        ],
      };
    default: {
      const { title, columns } = viewNamed(view);
      const facts = columns.map(({ key, text }): Fact => [
        key.replace(/^./, (first) => first.toUpperCase()),
        text(row, now),
      ]);
      return { title: `${title}: ${idOf(view, row)}`, facts };
    }
  }
}
