// POST /api/v1/scheduler.
import { randomUUID } from 'node:crypto';
import { scheduler_Call, scheduler_Event } from '../../generated/codecs.js';
import type { scheduler } from '../../generated/types.js';
import { acceptedEncoding, EventStream, partOf, readCall, replyEmpty } from '../http/calls.js';
import { badRequest, Refusal, type Exchange } from '../http/server.js';
import { UUID_BYTES } from '../messages.js';
import { accept } from './accept.js';
import { finishDraining } from './agent-departure.js';
import { removeFramework, revive, subscribe, suppress, updateFramework } from './frameworks.js';
import { answerInverseOffers, decline } from './offers.js';
import { acknowledgeOperation, reconcileOperations } from './operations.js';
import type { Framework, Master } from './state.js';
import { acknowledge, kill, reconcile } from './tasks.js';

const part = partOf('scheduler');

const notValid = (why: string): Refusal => badRequest(`Failed to validate scheduler::Call: ${why}`);

const wrongPrincipal = (caller: string, named: string | undefined): string =>
  `Authenticated principal '${caller}' does not match principal '${named ?? ''}' set in \`FrameworkInfo\``;

function openSubscription(master: Master, exchange: Exchange, call: scheduler.Call, caller: string | undefined): void {
  const wishes = part(call, 'subscribe');
  const { id, principal = caller } = wishes.framework_info;
  if ((id?.value ?? '') !== (call.framework_id?.value ?? ''))
    throw notValid("'framework_id' differs from 'subscribe.framework_info.id'");
  if (caller !== undefined && principal !== caller) throw notValid(wrongPrincipal(caller, principal));
  const encoding = acceptedEncoding(exchange);
  if ('mesos-stream-id' in exchange.request.headers)
    throw badRequest("Subscribe calls should not include the 'Mesos-Stream-Id' header");

  const streamId = randomUUID();
  const stream = new EventStream(exchange, scheduler_Event, { 'Mesos-Stream-Id': streamId }, encoding);
  subscribe(master, { ...wishes, framework_info: { ...wishes.framework_info, principal } }, { stream, id: streamId });
}

function findCaller(
  master: Master,
  { request }: Exchange,
  call: scheduler.Call,
  caller: string | undefined,
): Framework {
  const framework = master.frameworks.get(part(call, 'framework_id').value);
  const streamId = request.headers['mesos-stream-id'];
  if (!framework) throw badRequest('Framework cannot be found');
  if (caller !== undefined && caller !== framework.info.principal)
    throw badRequest(wrongPrincipal(caller, framework.info.principal));
  if (!framework.subscription) throw new Refusal(403, 'Framework is not subscribed');
  if (streamId === undefined) throw badRequest("All non-subscribe calls should include the 'Mesos-Stream-Id' header");
  if (streamId === framework.subscription.id) return framework;
  throw badRequest(
    `The stream ID '${String(streamId)}' included in this request didn't match the stream ID currently associated with framework ID ${framework.id}`,
  );
}

function withUuid<T extends { uuid: Uint8Array }>(body: T): T {
  if (body.uuid.length !== UUID_BYTES) throw notValid('Not a valid UUID');
  return body;
}

function perform(master: Master, framework: Framework, call: scheduler.Call): void {
  switch (call.type) {
    case 'TEARDOWN':
      return removeFramework(master, framework);
    case 'ACCEPT':
      return accept(master, framework, part(call, 'accept'));
    case 'DECLINE':
      return decline(master, framework, part(call, 'decline').offer_ids ?? [], call.decline?.filters);
    case 'ACCEPT_INVERSE_OFFERS':
      return answerInverseOffers(master, framework, 'ACCEPT', part(call, 'accept_inverse_offers'));
    case 'DECLINE_INVERSE_OFFERS':
      return answerInverseOffers(master, framework, 'DECLINE', part(call, 'decline_inverse_offers'));
    case 'REVIVE':
      return revive(master, framework, call.revive?.roles);
    case 'SUPPRESS':
      return suppress(framework, call.suppress?.roles);
    case 'KILL':
      return kill(master, framework, part(call, 'kill'));
    case 'RECONCILE':
      return reconcile(master, framework, part(call, 'reconcile').tasks);
    case 'RECONCILE_OPERATIONS':
      return reconcileOperations(master, framework, part(call, 'reconcile_operations'));
    case 'ACKNOWLEDGE': {
      const body = withUuid(part(call, 'acknowledge'));
      acknowledge(master, framework, body);
      return finishDraining(master, master.agents.get(body.agent_id.value));
    }
    case 'ACKNOWLEDGE_OPERATION_STATUS': {
      const body = withUuid(part(call, 'acknowledge_operation_status'));
      const agent = master.agents.get(part(body, 'agent_id').value);
      if (agent) acknowledgeOperation(agent, framework, body.uuid);
      return finishDraining(master, agent);
    }
    case 'SHUTDOWN': {
      const { agent_id, executor_id } = part(call, 'shutdown');
      return master.agents
        .get(agent_id.value)
        ?.link?.send((port) => port.shutDownExecutor(framework.id, executor_id.value));
    }
    case 'MESSAGE': {
      const { agent_id, executor_id, data } = part(call, 'message');
      return master.agents
        .get(agent_id.value)
        ?.link?.send((port) => port.message(framework.id, executor_id.value, data));
    }
    case 'UPDATE_FRAMEWORK': {
      const wishes = part(call, 'update_framework');
      if (wishes.framework_info.id?.value === framework.id) return updateFramework(master, framework, wishes);
      throw notValid("'framework_id' differs from 'update_framework.framework_info.id'");
    }
    // Mesos's own allocator ignores requests too.
    case 'REQUEST':
      return void part(call, 'request');
    case 'UNKNOWN':
      throw new Refusal(501);
    default:
      throw notValid("Expecting 'type' to be present");
  }
}

export async function serveScheduler(master: Master, exchange: Exchange, caller: string | undefined): Promise<void> {
  const call = await readCall(exchange, scheduler_Call);
  if (master.stopped) throw new Refusal(503, 'No leader elected');
  if (call.type === 'SUBSCRIBE') return openSubscription(master, exchange, call, caller);
  perform(master, findCaller(master, exchange, call, caller), call);
  replyEmpty(exchange, call.type === 'UPDATE_FRAMEWORK' ? 200 : 202);
}
