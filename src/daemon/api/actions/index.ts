// Every action passes the same gates here, whichever key or subcommand asked for it.
import { ACTIONS, type ActionInput, type ActionName, type Plan } from '../../../rpc/actions.js';
import type { ActParams } from '../../../rpc/frames.js';
import { invalid, MesosError } from '../../../util/errors.js';
import { quote } from '../../../util/text.js';
import type { Context } from '../request.js';
import { accept } from './accept.js';
import { agent } from './agents.js';
import { call } from './call.js';
import { atStake, type ActionContext, type Handler } from './handler.js';
import { cancel, dryRun, scale, submit } from './jobs.js';
import { kill } from './kill.js';
import { stop, teardown } from './lifecycle.js';
import { maintenance } from './maintenance.js';
import { broadcast, message } from './messages.js';
import { decline, offers, revive, suppress } from './offers.js';
import { run } from './one-off.js';
import { runUnlessRefused } from './refused-calls.js';
import { createVolume, destroyVolume, reserve, unreserve } from './reservations.js';
import { answerPreemption, reconcile, shutdown } from './scheduler-calls.js';
import { start } from './start.js';

const HANDLERS: { [Name in ActionName]: Handler<Name> } = {
  start,
  stop,
  teardown,
  offers,
  accept,
  decline,
  run,
  kill,
  message,
  broadcast,
  submit,
  dryRun,
  scale,
  cancel,
  reconcile,
  suppress,
  revive,
  shutdown,
  answerPreemption,
  reserve,
  unreserve,
  createVolume,
  destroyVolume,
  agent,
  maintenance,
  call,
};

function handlerOf<Name extends ActionName>(name: Name): Handler<Name> {
  if (!Object.hasOwn(HANDLERS, name)) throw invalid(`There is no action ${quote(name)}.`);
  return HANDLERS[name];
}

const forChanges = <Item>(context: Context<Item>): Context<Item> => ({ ...context, names: context.names.forChanges });

export async function plan<Name extends ActionName>(
  context: Context,
  name: Name,
  input: ActionInput<Name>,
): Promise<Plan<Name>> {
  const { framework } = context;
  const draft = (await handlerOf(name).plan?.(forChanges(context), input)) ?? {
    question: `Go ahead with ${name}?`,
    input,
  };
  const tasks = (draft.tasks ?? []).map((task) => atStake(framework, task));
  return {
    question: draft.question,
    details: draft.details ?? [],
    gaps: draft.gaps ?? [],
    tasks,
    kills: draft.kills ?? tasks.length > 0,
    mustType: draft.mustType ?? null,
    input: draft.input,
  };
}

async function checkConfirmed<Name extends ActionName>(
  context: Context,
  name: Name,
  input: ActionInput<Name>,
  confirmed: ActParams['confirmed'],
): Promise<void> {
  if (!confirmed) throw invalid(`This needs a confirmation. Run it in a terminal, or add --yes.`);
  const mustType = name === 'teardown' ? (await plan(context, name, input)).mustType : null;
  if (mustType !== null && confirmed !== mustType)
    throw invalid(`Nothing was done: this takes the framework's name, ${quote(mustType)}, typed out.`);
}

export async function act<Name extends ActionName>(
  context: ActionContext,
  name: Name,
  input: ActionInput<Name>,
  confirmed: ActParams['confirmed'],
): Promise<unknown> {
  const handler = handlerOf(name);
  const { store } = context.framework;
  const { changes, asks } = ACTIONS[name];
  if (!changes(input)) return handler.run(context, input);

  if (context.readOnly)
    throw new MesosError('refused', 'This client is read-only, so it changes nothing and takes no offers.');
  if (asks(input)) await checkConfirmed(context, name, input, confirmed);
  // Stopping must work even when the disk does not.
  if (name === 'stop') return handler.run(context, input);
  if (store.journal.failure) throw store.journal.failure;
  const run = (within: ActionContext): Promise<unknown> => handler.run(forChanges(within), input);
  const output = await (handler.needs ? runUnlessRefused(context, handler.needs, run) : run(context));
  await store.stored();
  return output;
}
