// Tells an action that the master is too old for it, in place of the master's own obscure refusal.
import { isDeepStrictEqual } from 'node:util';
import type { Framework } from '../../../framework/framework.js';
import { featureOfCall, FEATURES, isOlder, needOf, tooOldNotice, type Feature } from '../../../mesos/versions.js';
import { callTypeOf, type ActionInput, type ActionName } from '../../../rpc/actions.js';
import { MesosError } from '../../../util/errors.js';
import type { ApiRequest } from '../request.js';
import type { ActionRequest } from './handler.js';

const VERSION_TIMEOUT_MS = 2000;

/** The other settings are the daemon's own, and the master never hears of them. */
function updatesFramework({ update, settings = {} }: ActionInput<'start'>, { state, store }: Framework): boolean {
  const { roles, failoverTimeoutMs } = { ...store.settings, ...settings };
  const same =
    isDeepStrictEqual(new Set(roles), new Set(store.settings.roles)) &&
    failoverTimeoutMs === store.settings.failoverTimeoutMs;
  return update === true && state.frameworkId !== undefined && !same;
}

/** What each action needs of the master, beyond the oldest Mesos. */
const NEEDS: { [Name in ActionName]?: (input: ActionInput<Name>, framework: Framework) => Feature | undefined } = {
  agent: ({ operation }) => (operation === 'gone' ? undefined : FEATURES[operation]),
  start: (input, framework) => (updatesFramework(input, framework) ? FEATURES.updateFramework : undefined),
  setQuota: () => FEATURES.quota,
  removeQuota: () => FEATURES.quota,
  call: ({ api, json }) => (api === 'agent' ? undefined : featureOfCall(api, callTypeOf(json) ?? '')),
};

/** It is asked each time, because a master may be upgraded while the daemon runs. */
async function masterVersion({ framework: { subscription, cluster } }: ApiRequest): Promise<string | undefined> {
  if (subscription.phase === 'connected' && subscription.master?.version) return subscription.master.version;
  const asking = cluster.operator.call({ type: 'GET_VERSION' }, { signal: AbortSignal.timeout(VERSION_TIMEOUT_MS) });
  return (await asking.catch(() => undefined))?.get_version?.version_info.version;
}

export async function checkVersion<Name extends ActionName>(
  request: ApiRequest,
  name: Name,
  input: ActionInput<Name>,
): Promise<void> {
  const feature = NEEDS[name]?.(input, request.framework);
  if (feature?.since === undefined) return;
  const version = await masterVersion(request);
  if (!isOlder(version, feature.since)) return;
  const rest = tooOldNotice(version) ?? `The master runs Mesos ${version}.`;
  throw new MesosError('refused', `Nothing was done: you need ${needOf(feature)} for ${feature.name}. ${rest}`);
}

/** A master that is older than the oldest is named, but still tried, since a kill that may work should not be barred. */
export async function runIfSupported<Name extends ActionName>(
  request: ActionRequest,
  name: Name,
  input: ActionInput<Name>,
  run: () => Promise<unknown>,
): Promise<unknown> {
  const warnIfTooOld = async (version: string | undefined): Promise<void> => {
    const message = tooOldNotice(version);
    if (message) await request.send({ message, warning: true });
  };
  await checkVersion(request, name, input);
  try {
    const output = await run();
    await warnIfTooOld(request.framework.subscription.master?.version);
    return output;
  } catch (error) {
    if (error instanceof MesosError && (error.status === 400 || error.status === 501)) {
      // Where the operator API is closed, the version is known only now that the action has subscribed.
      await checkVersion(request, name, input);
      await warnIfTooOld(await masterVersion(request));
    }
    throw error;
  }
}
