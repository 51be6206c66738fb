import { accessSync, constants, statSync } from 'node:fs';
import { hearsMessages, type OwnTask } from '../../../framework/state/state.js';
import { describeBytes, type Recipient } from '../../../framework/tasks/messenger.js';
import { formatDuration } from '../../../mesos/durations.js';
import { formatBytes } from '../../../mesos/sizes.js';
import { shortState } from '../../../mesos/task-states.js';
import { stepsOfName } from '../../../messages/file-names.js';
import type { ActionInput } from '../../../rpc/actions.js';
import type { Delivery, Payload } from '../../../rpc/messages.js';
import { abortable, sleep } from '../../../util/async.js';
import { codeOf, invalid, MesosError, messageOf } from '../../../util/errors.js';
import { count, listSome } from '../../../util/text.js';
import { awaitNames, needScheduler, type ApiRequest } from '../request.js';
import { ownExecutor } from './executor-choice.js';
import type { ActionRequest, Handler } from './handler.js';

/** Each file in transit holds up to 2 MiB; a line holds next to nothing. */
const FILES_AT_ONCE = 16;
const TEXTS_AT_ONCE = 2000;
const PROGRESS_SPACING_MS = 100;

type Options = Pick<ActionInput<'message'>, 'payload' | 'as' | 'replyWithinMs' | 'chunkBytes'>;

function sizeOf(payload: Payload): number {
  if ('text' in payload) return Buffer.byteLength(payload.text);
  try {
    accessSync(payload.file, constants.R_OK);
    const stats = statSync(payload.file);
    if (stats.isFile()) return stats.size;
  } catch (error) {
    throw invalid(`Cannot read ${payload.file} (${codeOf(error)}).`);
  }
  throw invalid(`Cannot send ${payload.file}: it is not a file.`);
}

async function recipientOf({ framework, signal }: ApiRequest, task: OwnTask): Promise<Recipient> {
  if (!hearsMessages(task)) {
    throw new MesosError(
      'refused',
      `${task.name} cannot hear messages, because Mesos's own executor drops them. Launch it with -i.`,
    );
  }
  await framework.changes.until(() => task.state !== 'TASK_STAGING', signal);
  if (task.ended || task.doubtSince !== undefined) {
    const why = task.ended ? `has ended (${shortState(task.state)})` : 'is out of reach';
    throw new MesosError('refused', `${task.name} ${why}, so it cannot hear messages.`);
  }
  return { agentId: task.agentId, executorId: task.executorId ?? task.id, task };
}

async function deliver(
  { framework, signal }: ApiRequest,
  to: Recipient,
  { payload, as, replyWithinMs, chunkBytes }: Options,
  onProgress?: (sent: number, total: number) => void,
): Promise<Delivery> {
  const name = to.task?.name ?? to.executorId;
  if (as !== undefined && to.task?.executor !== 'built-in')
    throw invalid(`--as needs the built-in executor (-i), but ${name} runs under another one.`);
  if (as === undefined && to.task?.job?.spec.stdin)
    throw new MesosError('refused', `${name} reads the input of its 'run --stdin', so it cannot hear messages.`);
  const awaited = replyWithinMs === undefined ? undefined : framework.messenger.awaitReply(to);
  const waiting = new AbortController();
  try {
    const confirmed = await framework.messenger.send(to, payload, {
      id: awaited?.id,
      as,
      chunkBytes,
      onProgress,
      signal,
    });
    const silence = sleep(replyWithinMs ?? 0, waiting.signal).catch(() => {});
    const reply = awaited && (await abortable(Promise.race([awaited.reply, silence]), signal));
    if (awaited && !reply)
      throw new MesosError('timeout', `${name} did not reply within ${formatDuration(replyWithinMs ?? 0)}.`);
    return {
      task_id: to.task?.id ?? null,
      name,
      index: to.task?.index ?? null,
      confirmed,
      reply: reply ? describeBytes(reply) : null,
      error: null,
    };
  } finally {
    waiting.abort();
    awaited?.cancel();
  }
}

function throttled({ send }: ActionRequest, message: string): (done: number, total: number) => void {
  let lastAt = Date.now();
  return (done, total) => {
    if (Date.now() - lastAt < PROGRESS_SPACING_MS) return;
    lastAt = Date.now();
    void send({ message, done, total });
  };
}

async function addressed(
  request: ActionRequest,
  { task, agent, executor }: ActionInput<'message'>,
): Promise<Recipient> {
  const { names, framework } = request;
  if (task !== undefined) {
    await awaitNames(request, [task]);
    return recipientOf(request, names.ownTask(task, 'send it messages'));
  }
  if (executor === undefined) throw invalid('Name a task, or give both --agent and --executor.');
  await framework.cluster.settled(false, request.signal);
  if (names.exactIds(executor)) {
    const { id, agent_id: agentId } = await ownExecutor(request, { executor, agent }, 'send it messages');
    return executorAt(request, agentId, id);
  }
  if (agent === undefined) throw invalid('--agent and --executor go together.');
  // Without the operator API, only our own task may know its agent.
  const owner = framework.state.tasks.get(executor);
  const isOwners = owner && (agent === owner.agentId || agent === owner.hostname);
  return executorAt(request, isOwners ? owner.agentId : names.agent(agent).id, executor);
}

async function executorAt(request: ApiRequest, agentId: string, executorId: string): Promise<Recipient> {
  const task = request.framework.state.tasks.get(executorId);
  if (!task) return { agentId, executorId, task };
  if (task.agentId === agentId) return recipientOf(request, task);
  throw new MesosError(
    'not_found',
    `The executor ${executorId} is on ${task.hostname ?? task.agentId}, not on that agent.`,
  );
}

export const message: Handler<'message'> = {
  needs: { calls: ['MESSAGE'], ifRefused: 'The message was not delivered.' },
  async run(request, input) {
    if (input.as !== undefined) stepsOfName(input.as);
    const size = sizeOf(input.payload);
    const to = await addressed(request, input);
    await needScheduler(request);
    const delivery = await deliver(request, to, input, throttled(request, 'Sending'));
    const done =
      input.as === undefined
        ? `Delivered ${formatBytes(size)} to ${delivery.name}.`
        : `Saved ${formatBytes(size)} as ${input.as} in the sandbox of ${delivery.name}.`;
    return {
      ...delivery,
      message: delivery.confirmed
        ? done
        : `Sent ${formatBytes(size)} to ${delivery.name}. Its arrival is unconfirmed, because only the built-in executor confirms.`,
    };
  },
};

function audience(
  { framework, names }: ApiRequest,
  { job: name, tasks }: ActionInput<'broadcast'>,
): { tasks: OwnTask[]; absent: Delivery[] } {
  if (name === undefined)
    return { tasks: (tasks ?? []).map((task) => names.ownTask(task, 'send it messages')), absent: [] };
  const job = names.job(name);
  // While an instance is being moved, its old task is the one that works.
  const live = job.instances
    .flatMap(({ movingId, taskId }) => framework.state.tasks.get(movingId ?? taskId ?? '') ?? [])
    .filter((task) => !task.ended);
  if (live.length === 0) throw new MesosError('refused', `${job.spec.id} has no running task.`);
  // A sum that quietly left these out would be wrong.
  const present = new Set(live.map((task) => task.index));
  const absent = job.instances.flatMap(({ status }, index): Delivery[] =>
    present.has(index) || status === 'finished'
      ? []
      : [
          {
            task_id: null,
            name: `${job.spec.id}-${index}`,
            index,
            confirmed: false,
            reply: null,
            error: status === 'failed' ? 'it has failed' : 'it is not running yet',
          },
        ],
  );
  return { tasks: live, absent };
}

export const broadcast: Handler<'broadcast'> = {
  needs: { calls: ['MESSAGE'], ifRefused: 'It was not delivered.' },
  async run(request, input) {
    if (input.as !== undefined) stepsOfName(input.as);
    sizeOf(input.payload);
    await awaitNames(request, input.job === undefined ? (input.tasks ?? []) : [input.job]);
    const { tasks, absent } = audience(request, input);
    await needScheduler(request);

    const deliveries = [...absent];
    const progress = throttled(request, 'Broadcasting');
    const queue = tasks.values();
    const work = async (): Promise<void> => {
      for (const task of queue) {
        const failed = (error: unknown): Delivery => ({
          task_id: task.id,
          name: task.name,
          index: task.index ?? null,
          confirmed: false,
          reply: null,
          error: messageOf(error),
        });
        deliveries.push(
          await recipientOf(request, task)
            .then((to) => deliver(request, to, input))
            .catch(failed),
        );
        progress(deliveries.length - absent.length, tasks.length);
      }
    };
    await Promise.all(
      Array.from({ length: Math.min(tasks.length, 'file' in input.payload ? FILES_AT_ONCE : TEXTS_AT_ONCE) }, work),
    );

    deliveries.sort((a, b) => (a.index ?? 0) - (b.index ?? 0));
    const silent = deliveries.filter((delivery) => delivery.error !== null).map((delivery) => delivery.name ?? '');
    const reached = `Reached ${silent.length > 0 ? `${deliveries.length - silent.length} of ` : ''}${count(deliveries.length, 'task')}.`;
    return { deliveries, message: silent.length > 0 ? `${reached} No answer from ${listSome(silent, 10)}.` : reached };
  },
};
