// Any other call, checked against the schema.
import { quotasOf } from '../../../cluster/roles.js';
import type { agent, master, scheduler } from '../../../generated/types.js';
import { parseJson, stringifyJson } from '../../../mesos/json.js';
import { fromJson } from '../../../mesos/schema-check.js';
import { featureOfCall, isUnknownCall, needOf } from '../../../mesos/versions.js';
import type { ActionInput } from '../../../rpc/actions.js';
import { invalid, MesosError, messageOf } from '../../../util/errors.js';
import { quote } from '../../../util/text.js';
import { callAgent } from '../queries/sandboxes.js';
import { needCluster, needScheduler, type ApiRequest } from '../request.js';
import type { Handler } from './handler.js';

const TYPE_NAMES = { scheduler: 'scheduler.Call', operator: 'master.Call', agent: 'agent.Call' };

/** These would go behind the daemon's back, or need a stream. */
const BETTER_WAYS: Record<string, string> = {
  'scheduler SUBSCRIBE': 'start',
  'scheduler TEARDOWN': 'teardown',
  'scheduler UPDATE_FRAMEWORK': 'start --update',
  'operator SUBSCRIBE': 'events -A --follow',
  'agent LAUNCH_NESTED_CONTAINER_SESSION': 'exec',
  'agent ATTACH_CONTAINER_INPUT': 'exec',
  'agent ATTACH_CONTAINER_OUTPUT': 'logs',
};

function checked<Call extends { type?: string }>({ api, json, agent }: ActionInput<'call'>): Call {
  let parsed: unknown;
  try {
    parsed = parseJson(json);
  } catch (error) {
    throw invalid(`The call is not valid JSON: ${messageOf(error)}`);
  }
  const call = fromJson<Call>(TYPE_NAMES[api], parsed, { strict: true });
  if (call.type === undefined) throw invalid('The call has no "type".');
  const better = BETTER_WAYS[`${api} ${call.type}`];
  if (better) throw invalid(`${call.type} cannot be sent by itself. Use 'mesos-ts ${better}'.`);
  if (api === 'agent' && agent === undefined) throw invalid('Name the agent to call, with --agent.');
  return call;
}

/** Mesos says of a call that it does not know that it has no type, and of a missing log nothing at all. */
function explainRefusal({ api, agent }: ActionInput<'call'>, type: string, error: unknown): never {
  if (type === 'READ_LOG' && error instanceof MesosError && error.status === 404)
    throw new MesosError(
      'not_found',
      'There is no such log. A master or an agent has one only if it was started with --log_dir, and a container only while it runs.',
    );
  const feature = featureOfCall(api, type);
  if (!feature || !isUnknownCall(error)) throw error;
  const who = api === 'agent' ? `The agent ${agent}` : 'The master';
  throw new MesosError('refused', `${who} does not know ${type}, which needs ${needOf(feature)}.`);
}

/** The master does not check this itself: it crashes. */
async function checkQuotaExists(
  { framework, signal }: ApiRequest,
  { type, remove_quota: removal }: master.Call,
): Promise<void> {
  if (type !== 'REMOVE_QUOTA' || !removal) return;
  const reply = await framework.cluster.operator.call({ type: 'GET_QUOTA' }, { signal });
  if (!quotasOf(reply?.get_quota?.status).has(removal.role))
    throw new MesosError(
      'refused',
      `Nothing was sent: the master shows no quota for ${quote(removal.role)}, and REMOVE_QUOTA crashes a master that has none. 'mesos-ts quota remove' is safe.`,
    );
}

export const call: Handler<'call'> = {
  async plan(_context, input) {
    const parsed = checked(input);
    return {
      question: `Send ${parsed.type} to ${input.agent ?? `the ${input.api} API`}?`,
      details: [stringifyJson(parsed).slice(0, 1000)],
      input,
    };
  },
  async run(request, input) {
    const { framework, names, signal } = request;
    const { type = '' } = checked(input);
    const explain = (error: unknown): never => explainRefusal(input, type, error);
    let response: unknown;
    if (input.api === 'operator') {
      await checkQuotaExists(request, checked<master.Call>(input));
      response = await framework.cluster.operator.call(checked<master.Call>(input), { signal }).catch(explain);
    } else if (input.api === 'agent') {
      await needCluster(request);
      response = await callAgent(request, names.agent(input.agent ?? '').id, checked<agent.Call>(input)).catch(explain);
    } else {
      const sent = checked<scheduler.Call>(input);
      await (await needScheduler(request)).call(sent);
      for (const { value } of (sent.accept ?? sent.decline)?.offer_ids ?? []) framework.offers.pool.remove(value);
      if (type === 'REVIVE' || type === 'SUPPRESS') framework.offers.requester.forgetTold();
    }
    return { json: response === undefined ? null : stringifyJson(response, 2), message: `Sent ${type}.` };
  },
};
