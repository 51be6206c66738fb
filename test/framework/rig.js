// The parts that decide, on a real store, with a journal in memory, a fake driver and a clock that the test moves.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { hasStatus } from '../../src/client/outcome.js';
import { findObstacles } from '../../src/framework/jobs/obstacles.js';
import { Supervisor } from '../../src/framework/jobs/supervisor.js';
import { OfferPolicy } from '../../src/framework/offers/policy.js';
import { Refusals } from '../../src/framework/refusals.js';
import { emptyState } from '../../src/framework/state/state.js';
import { Store } from '../../src/framework/store.js';
import { Killer } from '../../src/framework/tasks/killer.js';
import { LaunchBuilder } from '../../src/framework/tasks/launch-builder.js';
import { LaunchSender } from '../../src/framework/tasks/launch-sender.js';
import { Launcher } from '../../src/framework/tasks/launcher.js';
import { Reconciler } from '../../src/framework/tasks/reconciler.js';
import { parseResources } from '../../src/mesos/resource-text.js';
import { Changes } from '../../src/util/changes.js';
import { MesosError } from '../../src/util/errors.js';
import { clusterState } from '../support/cluster-state.js';

export const httpError = (status) => new MesosError('refused', `HTTP ${status}.`, { status });

/** It keeps each call. One fails with whatever `answers[type]` throws. */
function fakeDriver(refusals) {
  const driver = { connected: true, calls: [], answers: {} };
  for (const method of ['accept', 'decline', 'kill', 'reconcile', 'revive', 'suppress', 'updateFramework']) {
    const type = method.replace(/[A-Z]/, '_$&').toUpperCase();
    driver[method] = async (...args) => {
      driver.calls.push({ type, args });
      try {
        await driver.answers[type]?.(...args);
        refusals.onAnswer(type);
      } catch (error) {
        if (hasStatus(error)) refusals.onAnswer(type, error);
        throw error;
      }
    };
  }
  return driver;
}

export function rig(t) {
  t.mock.timers.enable({ apis: ['setTimeout', 'Date'], now: 1e12 });
  // Each backoff is then as long as it can be.
  t.mock.method(Math, 'random', () => 1);
  const [state, changes, unstored] = [emptyState(), new Changes(), []];
  const store = new Store(state, { append() {}, afterStored: (callback) => unstored.push(callback) }, changes);
  const refusals = new Refusals({ announce() {}, changed() {} });
  const driver = fakeDriver(refusals);
  const subscription = {
    driver,
    refusals,
    decline: (ids, refuseMs) => driver.decline(ids, { refuseMs }),
    updateFramework: (_, update) => driver.updateFramework(update),
  };
  const files = { share: async (_, path) => `http://127.0.0.1${path}` };
  const cluster = { state: clusterState(), phase: 'live', loaded: true };
  const vacating = new Set();
  const runtimes = { admit: () => true, uriFor: async () => undefined };
  const sender = new LaunchSender(store, subscription, new LaunchBuilder(store, files, runtimes), (tasks) =>
    reconciler.ask(tasks),
  );
  const reconciler = new Reconciler(store, subscription, sender.unsettled);
  const killer = new Killer(store, subscription, sender.unsettled);
  const supervisor = new Supervisor(store, {
    unconfirmed: () => reconciler.unanswered,
    obstaclesOf(job) {
      const request = launcher.placementWanted(job, {}, Date.now());
      return request && findObstacles(job, request, { state, agents: cluster.state.agents.byId, roles: [] });
    },
  });
  const launcher = new Launcher(
    store,
    cluster.state.agents.byId,
    sender,
    refusals,
    { vacating: () => vacating },
    runtimes,
    supervisor,
  );
  const policy = new OfferPolicy(store, subscription, cluster, launcher, changes);
  store.record({ kind: 'framework', id: 'F' });

  let offers = 0;
  const offer = (hostname = 'a', resources = 'cpus:64;mem:65536;disk:65536') => ({
    id: { value: `O${++offers}` },
    agent_id: { value: `S-${hostname}` },
    hostname,
    resources: parseResources(resources),
  });

  /** Lets the journal store what it has, and runs all that follows from that. */
  async function settle() {
    do {
      for (const callback of unstored.splice(0)) callback();
      await nextTurn();
    } while (unstored.length > 0);
  }

  return {
    state,
    store,
    driver,
    subscription,
    files,
    cluster,
    vacating,
    sender,
    reconciler,
    killer,
    launcher,
    supervisor,
    policy,
    offer,
    settle,
    submit(id, spec, order) {
      const full = { id, cmd: 'true', instances: 1, cpus: 1, mem: 32, ...spec };
      store.record({ kind: 'submit', key: id, spec: full, ...order });
      return state.jobs.get(id);
    },
    /** Places the waiting jobs on one new offer, and sends them. */
    launch(...args) {
      launcher.placeWaiting([offer(...args)]);
      return settle();
    },
    report: ({ id }, name, more) => store.record({ kind: 'update', id, state: `TASK_${name}`, ...more }),
    tasks: () => [...state.tasks.values()],
    refuse: (type, error) => (driver.answers[type] = () => Promise.reject(error)),
    /** The arguments of each call of this type since the last look. */
    sent(type) {
      const found = driver.calls.filter((call) => call.type === type);
      driver.calls = driver.calls.filter((call) => call.type !== type);
      return found.map(({ args }) => args);
    },
    async pass(ms) {
      await settle();
      t.mock.timers.tick(ms);
      await settle();
    },
  };
}

/** The tasks in the arguments of an accept. */
export const tasksIn = ([, operations]) =>
  operations.flatMap(({ launch, launch_group }) => launch?.task_infos ?? launch_group.task_group.tasks);

export const namesIn = (accept) => tasksIn(accept).map(({ name }) => name);
