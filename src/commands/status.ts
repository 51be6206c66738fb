import type { Command } from 'commander';
import { shortId } from '../mesos/ids.js';
import { formatSummary } from '../mesos/resource-summary.js';
import { shortState } from '../mesos/task-states.js';
import type { Status } from '../rpc/queries.js';
import { count, listSome } from '../util/text.js';
import type { PreemptionRow } from '../views/preemptions.js';
import type { TaskRow } from '../views/tasks.js';
import { stateTone, type Tone } from '../views/tone.js';
import type { Cli } from './core/cli.js';
import { printFields, type Field } from './core/fields.js';
import { examples, wholeNumber } from './core/options.js';

const SUBSCRIPTIONS: Record<Status['subscription'], [text: string, tone: Tone]> = {
  idle: ['not subscribed (nothing has needed it yet)', 'quiet'],
  connecting: ['connecting', 'busy'],
  connected: ['connected', 'good'],
  disconnected: ['disconnected', 'bad'],
  evicted: ['evicted: another scheduler took the framework', 'bad'],
};

function describeTasks({ tasks, queued }: Status): string {
  const counts = Object.entries({ ...tasks, queued }).filter(([, number]) => number > 0);
  return counts.map(([state, number]) => `${number} ${shortState(state)}`).join(', ') || 'none';
}

function describeOffers({ offers, available, paused }: Status): string {
  const held = offers > 0 ? `${offers} held: ${formatSummary(available)}` : 'none held';
  return paused ? `${held} (paused until 'mesos-ts revive')` : held;
}

function describePreemption({ kind, hostname, agent_id, task_names, deadline }: PreemptionRow): string {
  return `${kind}: ${listSome(task_names, 3)} ${kind === 'strict' ? 'must' : 'should'} leave ${hostname ?? shortId(agent_id)}${deadline ? ` by ${deadline}` : ''}`;
}

const taskField = (label: string, task: TaskRow): Field => [
  label,
  `${task.id} ${shortState(task.state)}`,
  stateTone(task.state),
];

function fieldsOf(status: Status): Field[] {
  const { master, leader, agents, agents_lost: lost } = status;
  return [
    ['master', leader && !leader.endsWith(master) ? `${master} (leader ${leader})` : master],
    ['framework', status.framework],
    ['id', status.framework_id],
    ['roles', status.roles.join(', ')],
    ['scheduler', ...SUBSCRIPTIONS[status.subscription]],
    ['error', status.error, 'bad'],
    ['stale since', status.stale_since, 'warning'],
    ['warning', status.warning, 'warning'],
    ['agents', lost > 0 ? `${agents}, ${lost} lost` : agents, lost > 0 ? 'bad' : undefined],
    ['offers', describeOffers(status)],
    ['tasks', describeTasks(status)],
    ...status.preemptions
      .filter((row) => !row.done)
      .map((row): Field => ['preemption', describePreemption(row), 'warning']),
    ['daemon', `process ${status.pid}, ${count(status.seq, 'event')}`],
    ...(status.launched ?? []).map((task) => taskField('launched', task)),
    ...(status.completed ?? []).map((task) => taskField('completed', task)),
    ...(status.agents_changed ?? []).map((agent): Field => [
      'changed',
      `agent ${agent.hostname ?? agent.id} ${agent.state}`,
      stateTone(agent.state),
    ]),
  ];
}

export function register(program: Command, cli: Cli): void {
  program
    .command('status')
    .option(
      '--since <seq>',
      'add the tasks launched and completed, and the agents changed, after that event',
      wholeNumber,
    )
    .addHelpText('after', examples('status', 'status --since 120 --json'))
    .action(async ({ since }: { since?: number }) => {
      const daemon = await cli.daemon();
      const status = await daemon.query('status', { since }, { signal: cli.signal });
      if (cli.options.json) cli.printJson(status);
      else if (!cli.options.quiet) await printFields(cli, fieldsOf(status));
      else if (status.framework_id) cli.print(status.framework_id);
    });
}
