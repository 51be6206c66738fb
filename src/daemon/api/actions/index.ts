// Every action passes the same gates here, whichever key or subcommand asked for it.
import { ACTIONS, type ActionInput, type ActionName, type Plan } from '../../../rpc/actions.js';
import type { ActParams } from '../../../rpc/frames.js';
import { invalid, MesosError } from '../../../util/errors.js';
import { quote } from '../../../util/text.js';
import type { ApiRequest } from '../request.js';
import * as all from './all.js';
import { atStake, type ActionRequest, type Handler } from './handler.js';
import { runUnlessRefused } from './refused-calls.js';
import { checkVersion, runIfSupported } from './version-gate.js';

const HANDLERS: { [Name in ActionName]: Handler<Name> } = all;

function handlerOf<Name extends ActionName>(name: Name): Handler<Name> {
  if (!Object.hasOwn(HANDLERS, name)) throw invalid(`There is no action ${quote(name)}.`);
  return HANDLERS[name];
}

const forChanges = <Item>(request: ApiRequest<Item>): ApiRequest<Item> => ({
  ...request,
  names: request.names.forChanges,
});

export async function plan<Name extends ActionName>(
  request: ApiRequest,
  name: Name,
  input: ActionInput<Name>,
): Promise<Plan<Name>> {
  const { framework } = request;
  await checkVersion(request, name, input);
  const draft = (await handlerOf(name).plan?.(forChanges(request), input)) ?? {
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
  request: ApiRequest,
  name: Name,
  input: ActionInput<Name>,
  confirmed: ActParams['confirmed'],
): Promise<void> {
  if (!confirmed) throw invalid(`This needs a confirmation. Run it in a terminal, or add --yes.`);
  const mustType = name === 'teardown' ? (await plan(request, name, input)).mustType : null;
  if (mustType !== null && confirmed !== mustType)
    throw invalid(`Nothing was done: this takes the framework's name, ${quote(mustType)}, typed out.`);
}

export async function act<Name extends ActionName>(
  request: ActionRequest,
  name: Name,
  input: ActionInput<Name>,
  confirmed: ActParams['confirmed'],
): Promise<unknown> {
  const handler = handlerOf(name);
  const { store } = request.framework;
  const { changes, asks } = ACTIONS[name];
  if (!changes(input)) return runIfSupported(request, name, input, () => handler.run(request, input));

  if (request.readOnly)
    throw new MesosError('refused', 'This client is read-only, so it changes nothing and takes no offers.');
  if (asks(input)) await checkConfirmed(request, name, input, confirmed);
  // Stopping must work even when the disk does not.
  if (name === 'stop') return handler.run(request, input);
  if (store.journal.failure) throw store.journal.failure;
  const run = (within: ActionRequest): Promise<unknown> => handler.run(forChanges(within), input);
  const output = await runIfSupported(request, name, input, () =>
    handler.needs ? runUnlessRefused(request, handler.needs, run) : run(request),
  );
  await store.stored();
  return output;
}
