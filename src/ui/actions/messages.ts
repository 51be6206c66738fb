import { exactTaskName } from '../../mesos/ids.js';
import type { Delivery } from '../../rpc/messages.js';
import { MesosError } from '../../util/errors.js';
import { count } from '../../util/text.js';
import type { EventRow } from '../../views/events.js';
import type { JobRow } from '../../views/jobs.js';
import { messageText, type MessageRow } from '../../views/messages.js';
import type { TaskRow } from '../../views/tasks.js';
import type { App } from '../app.js';
import { withKeys } from '../binding.js';
import { Form } from '../dialogs/form.js';
import { paragraph } from '../draw/text.js';
import { exactTask } from '../views.js';
import { perform } from './perform.js';
import { taskNames } from './tasks.js';

type Address = { task: string } | { agent: string; executor: string };
type Audience = { tasks: string[] } | { job: string };

/** A later reply is still in the events and the messages. It only no longer becomes the notice. */
const REPLY_MS = 10_000;

function compose(app: App, to: string, send: (text: string) => Promise<unknown>, warning?: string): void {
  app.dialog = new Form(app, {
    id: `message ${to}`,
    title: `Message to ${to}`,
    verb: 'send',
    entries: { text: { label: 'Text' } },
    note: (_, width) => (warning ? paragraph(`! ${warning}`, width, 'warning') : []),
    submit: ({ text }) => send(text),
  });
}

/** Not every task answers, so the reply is looked out for and not waited for. */
function lookOutForReply(app: App, taskId: string, after: number | undefined): void {
  const { notice } = app;
  const found = new AbortController();
  const onItem = (events: EventRow[]): void => {
    const mine = events.filter((event) => event.type === 'message').filter((event) => event.task_id === taskId);
    const answer = mine.slice(mine.findLastIndex((event) => event.direction === 'sent') + 1)[0];
    if (!answer) return;
    found.abort();
    if (app.notice === notice)
      app.say(`${answer.name ?? taskId} replied: ${messageText(answer).slice(0, 500)}`, 'good');
  };
  setTimeout(() => found.abort(), REPLY_MS).unref();
  const query = { after, types: ['message' as const], follow: true };
  app.host.daemon.query('events', query, { signal: found.signal, onItem }).catch(() => {});
}

function messageOne(app: App, to: string, address: Address, warning?: string): void {
  const send = async (text: string): Promise<void> => {
    const after = app.cluster.status?.seq;
    const delivery = await perform(app, 'message', { ...address, payload: { text } }, { doing: `Sending to ${to}…` });
    if (delivery.error) throw new MesosError('failed', delivery.error);
    if (delivery.task_id) lookOutForReply(app, delivery.task_id, after);
  };
  compose(app, to, send, warning);
}

function summarize(app: App, deliveries: Delivery[]): void {
  const failed = deliveries.filter((delivery) => delivery.error);
  const reached = `Sent to ${deliveries.length - failed.length} of ${count(deliveries.length, 'task')}.`;
  const [first] = failed;
  if (!first) return app.say(`${reached} ${withKeys(app, 'Press {messages} for the replies.')}`, 'good');
  const others = failed.length > 1 ? ` (and ${failed.length - 1} more)` : '';
  app.say(`${reached} It did not reach ${first.name ?? first.task_id}${others}: ${first.error}`, 'bad');
}

function messageMany(app: App, to: string, audience: Audience): void {
  compose(app, to, async (text) => {
    const sent = await perform(app, 'broadcast', { ...audience, payload: { text } }, { doing: `Sending to ${to}…` });
    summarize(app, sent.deliveries);
  });
}

function whyDeaf(task: TaskRow): string | undefined {
  if (task.ended) return `${task.name} has ended.`;
  if (task.hears_messages) return undefined;
  return `${task.name} cannot receive messages. Only our own tasks can, if launched with the Messages switch (-i).`;
}

export function messageTasks(app: App, tasks: TaskRow[]): void {
  const [only] = tasks;
  // The form opens even for a task that cannot hear: text typed straight after the key must not be taken for keys.
  if (only && tasks.length === 1) messageOne(app, only.name, { task: exactTask(only) }, whyDeaf(only));
  else messageMany(app, taskNames(tasks), { tasks: tasks.map(exactTask) });
}

export const messageJob = (app: App, job: JobRow): void =>
  messageMany(app, `every task of ${job.name}`, { job: job.name });

export function reply(app: App, { task_id, name, agent_id, executor_id }: MessageRow): void {
  const framework_id = app.cluster.status?.framework_id;
  const task = task_id && framework_id && exactTaskName(framework_id, task_id);
  messageOne(app, name ?? executor_id, task ? { task } : { agent: agent_id, executor: executor_id });
}
