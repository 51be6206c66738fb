// Subscribing, with new settings or to another scheduler's framework.
import { isDeepStrictEqual } from 'node:util';
import { listedRoles, type FrameworkRecord } from '../../../cluster/records.js';
import type { Framework } from '../../../framework/framework.js';
import { hasLiveWork } from '../../../framework/state/state.js';
import { adoptedTask } from '../../../framework/tasks/update-intake.js';
import { formatDuration } from '../../../mesos/durations.js';
import type { ActionInput } from '../../../rpc/actions.js';
import { isRuntimeUri, OWN_RUNTIME, type FrameworkSettings } from '../../../rpc/framework-settings.js';
import { invalid, MesosError } from '../../../util/errors.js';
import { count } from '../../../util/text.js';
import { notFound } from '../naming.js';
import { needCluster, needScheduler, type ApiRequest } from '../request.js';
import type { ActionRequest, Handler } from './handler.js';
import { removeIfEmpty } from './lifecycle.js';

const FLAGS: Record<keyof FrameworkSettings, [flag: string, show: (value: never) => string]> = {
  roles: ['--role', (roles: string[]) => roles.join(',')],
  user: ['--user', String],
  failoverTimeoutMs: ['--failover-timeout', formatDuration],
  holdMs: ['--hold', formatDuration],
  maxOffers: ['--max-offers', String],
  executorUri: ['--executor-uri', (uri: string | undefined) => (uri ? 'another URI' : 'unset')],
  executorRuntime: [
    '--executor-runtime',
    (runtime: string | undefined) => (runtime && isRuntimeUri(runtime) ? 'another URI' : (runtime ?? OWN_RUNTIME)),
  ],
};

const [MIN_HOLD_MS, MAX_HOLD_MS] = [100, 7 * 86_400_000];

function checkSettings({ holdMs, maxOffers }: Partial<FrameworkSettings>): void {
  if (holdMs !== undefined && (holdMs < MIN_HOLD_MS || holdMs > MAX_HOLD_MS))
    throw invalid(`--hold must be from ${formatDuration(MIN_HOLD_MS)} to ${formatDuration(MAX_HOLD_MS)}.`);
  if (maxOffers === 0) throw invalid("--max-offers must be 1 or more. 'mesos-ts suppress' takes none.");
}

function differences({ store }: Framework, wanted: Partial<FrameworkSettings>): (keyof FrameworkSettings)[] {
  const comparable = (value: unknown): unknown => (Array.isArray(value) ? new Set(value) : value);
  return (Object.keys(FLAGS) as (keyof FrameworkSettings)[]).filter(
    (key) => wanted[key] !== undefined && !isDeepStrictEqual(comparable(wanted[key]), comparable(store.settings[key])),
  );
}

async function applySettings(
  request: ActionRequest,
  settings: Partial<FrameworkSettings>,
  update: boolean,
): Promise<void> {
  const { framework } = request;
  const { store, state, subscription } = framework;
  const changed = differences(framework, settings);
  if (changed.length === 0) return;
  if (state.frameworkId === undefined) {
    await subscription.stop();
    return store.record({ kind: 'settings', settings });
  }
  const kept = changed.map((key) => `${FLAGS[key][0]} ${FLAGS[key][1](store.settings[key] as never)}`).join(' and ');
  if (changed.includes('user'))
    throw invalid(
      `The framework was started with ${kept}, and Mesos cannot change its user. Give tasks a --user instead.`,
    );
  if (!update)
    throw invalid(
      `The framework was started with ${kept}. To change that, add --update; for a second framework, -F NAME.`,
    );
  if (changed.includes('roles') || changed.includes('failoverTimeoutMs')) {
    const { roles, failoverTimeoutMs } = { ...store.settings, ...settings };
    const driver = await needScheduler(request);
    await subscription.updateFramework(driver, {
      framework: { roles, failover_timeout: failoverTimeoutMs / 1000 },
      suppressed: true,
      offerConstraints: {},
    });
    framework.offers.requester.forgetTold();
  }
  store.record({ kind: 'settings', settings });
}

async function findOrphan(request: ApiRequest, name: string, force: boolean): Promise<FrameworkRecord> {
  const {
    framework: { state, subscription, cluster },
    names,
  } = request;
  await needCluster(request);
  await cluster.settled(true, request.signal);
  if (cluster.phase === 'live') await cluster.gauges.listFrameworks(request.signal);
  const found = names.matchFramework(name)?.get();
  if (!found || found.removed) throw notFound('framework', name, 'frameworks');
  const ours = found.id === state.frameworkId;
  if (state.frameworkId !== undefined && !ours && (hasLiveWork(state) || state.adopted)) {
    throw invalid('This daemon has a framework already. Take the other one over under another name, with -F NAME.');
  }
  if (found.connected && !force && !(ours && subscription.phase === 'connected')) {
    throw new MesosError(
      'refused',
      `The scheduler of ${found.info.name} is still connected, and would be thrown out. Stop it first, or add --force.`,
    );
  }
  return found;
}

async function takeOver(request: ActionRequest, name: string, force: boolean): Promise<void> {
  const { framework } = request;
  const { store, state, cluster, subscription } = framework;
  const { id, info, tasks } = await findOrphan(request, name, force);
  if (id === state.frameworkId) return;
  await removeIfEmpty(framework);
  await subscription.stop();
  if (state.evicted) store.record({ kind: 'evicted', evicted: false });
  store.record({ kind: 'framework', id, adopted: { ...info, checkpoint: info.checkpoint ?? false } });
  store.record({
    kind: 'settings',
    settings: { roles: listedRoles(info), user: info.user, failoverTimeoutMs: (info.failover_timeout ?? 0) * 1000 },
  });
  await needScheduler(request).catch(async (error: unknown) => {
    // Left in place, it would be tried again by any later command, with no question asked.
    await subscription.stop();
    if (state.liveCount === 0) store.record({ kind: 'removed', keepJobs: true });
    throw error;
  });
  for (const task of tasks.values()) {
    if (task.ended || state.tasks.has(task.id)) continue;
    store.record({ kind: 'task', ...adoptedTask(cluster.state, id, task.id, task.agentId) });
    store.record({
      kind: 'update',
      id: task.id,
      state: task.state,
      healthy: task.healthy,
      container: task.container,
      unreachableAt: cluster.state.agents.byId.get(task.agentId)?.lostAt,
    });
  }
  await store.stored();
}

async function subscribe(
  request: ActionRequest,
  { settings = {}, update = false, frameworkId, force = false }: ActionInput<'start'>,
): Promise<void> {
  const { framework } = request;
  const { store, state } = framework;
  checkSettings(settings);
  if (frameworkId !== undefined) {
    if (settings.roles ?? settings.user ?? settings.failoverTimeoutMs)
      throw invalid(
        'A framework that is taken over keeps its roles, user and failover timeout. Change them afterwards, with --update.',
      );
    await takeOver(request, frameworkId, force);
  } else if (state.evicted && state.frameworkId !== undefined) {
    await framework.cluster.settled(true, request.signal);
    if (framework.cluster.state.frameworks.get(state.frameworkId)?.removed === false)
      await findOrphan(request, state.frameworkId, force);
  }
  if (state.evicted) store.record({ kind: 'evicted', evicted: false });

  const before = store.settings;
  await applySettings(request, settings, update || frameworkId !== undefined);
  try {
    await needScheduler(request);
  } catch (error) {
    // Settings that the master refused must not spoil the next try.
    if (state.frameworkId === undefined && differences(framework, before).length > 0)
      store.record({ kind: 'settings', settings: before });
    throw error;
  }
}

export const start: Handler<'start'> = {
  async plan(request, input) {
    if (input.frameworkId === undefined) return { question: 'Subscribe?', input };
    const { id, info, tasks, connected } = await findOrphan(request, input.frameworkId, input.force === true);
    const timeout = formatDuration((info.failover_timeout ?? 0) * 1000);
    return {
      question: `Take over the framework ${info.name} (${id})?`,
      details: [
        `It keeps its roles (${listedRoles(info).join(', ')}), its checkpointing (${info.checkpoint ? 'on' : 'off'}) and its failover timeout.`,
        `If this daemon stops, Mesos kills its tasks after ${timeout}.`,
        ...(connected ? ['Its scheduler is connected, and will be thrown out.'] : []),
      ],
      tasks: [...tasks.values()].filter((task) => !task.ended),
      input: { ...input, frameworkId: id },
    };
  },
  async run(request, input) {
    const { framework } = request;
    const { state, subscription } = framework;
    subscription.mayEvict = input.force === true;
    await subscribe(request, input).finally(() => (subscription.mayEvict = false));
    const id = state.frameworkId ?? '';
    const tasks = state.liveCount > 0 ? `, with ${count(state.liveCount, 'live task')}` : '';
    return { framework_id: id, message: `Subscribed to ${framework.options.label} as framework ${id}${tasks}.` };
  },
};
