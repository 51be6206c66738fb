// The master's gauges, counters and flags, under Mesos's names.
import { dirname } from 'node:path';
import { fromNanoseconds } from '../../mesos/durations.js';
import { rolesOf } from '../../mesos/frameworks.js';
import { shortState, TASK_STATES } from '../../mesos/task-states.js';
import { resourceGauges, systemGauges, under, type Gauges } from '../gauges.js';
import type { About } from '../http/about.js';
import { isTerminal, LOOPBACK } from '../messages.js';
import { quantityOf } from '../resource-forms.js';
import { tasksListing } from './listings.js';
import { heldBy, knownRoles, onAllAgents } from './roles.js';
import { Shares } from './shares.js';
import type { Master } from './state.js';

function gauges(master: Master): Gauges {
  const agents = [...master.agents.values()];
  const connected = agents.filter(({ link }) => link).length;
  const active = agents.filter((agent) => master.isActive(agent)).length;
  const subscribed = [...master.frameworks.values()].filter(({ subscription }) => subscription).length;
  const values: Gauges = {
    elected: 1,
    uptime_secs: (Date.now() - fromNanoseconds(master.startedAt)) / 1000,
    slaves_connected: connected,
    slaves_disconnected: agents.length - connected,
    slaves_active: active,
    slaves_inactive: agents.length - active,
    slaves_unreachable: master.registry.unreachable.size,
    slave_registrations: 0,
    slave_reregistrations: 0,
    slave_removals: 0,
    recovery_slave_removals: 0,
    slave_unreachable_completed: 0,
    frameworks_connected: subscribed,
    frameworks_active: subscribed,
    frameworks_disconnected: master.frameworks.size - subscribed,
    frameworks_inactive: master.frameworks.size - subscribed,
    outstanding_offers: master.offers.size,
    operator_event_stream_subscribers: master.subscribers.size,
  };

  const { tasks, unreachable_tasks } = tasksListing(master);
  const live = [...tasks, ...unreachable_tasks].filter(({ state }) => !isTerminal(state));
  for (const state of TASK_STATES)
    values[`tasks_${shortState(state)}`] = live.filter((task) => task.state === state).length;

  return {
    ...values,
    ...resourceGauges(
      agents.flatMap((agent) => agent.total),
      agents.flatMap((agent) => agent.used()),
    ),
  };
}

/** A removed framework's stay. */
function frameworkGauges({ frameworks, completedFrameworks }: Master): Gauges {
  const values: Gauges = {};
  for (const { id, info, subscription, suppressed, timesOffered } of [...completedFrameworks, ...frameworks.values()]) {
    const prefix = `${encodeURIComponent(info.name).replaceAll('~', '%7E')}/${id}`;
    values[`${prefix}/subscribed`] = Number(subscription !== undefined);
    values[`${prefix}/offers/sent`] = timesOffered;
    for (const role of rolesOf(info)) values[`${prefix}/roles/${role}/suppressed`] = Number(suppressed.has(role));
  }
  return values;
}

function allocatorGauges(master: Master): Gauges {
  const values: Gauges = {};
  const total = onAllAgents(master, (agent) => agent.total);
  const taken = onAllAgents(master, (agent) => [...agent.used(), ...agent.offered()]);
  for (const name of ['cpus', 'mem', 'disk']) {
    values[`resources/${name}/total`] = quantityOf(total, name);
    values[`resources/${name}/offered_or_allocated`] = quantityOf(taken, name);
  }
  const shares = new Shares(master);
  for (const { name: role, weight, frameworks } of knownRoles(master)) {
    if (frameworks.length > 0) values[`roles/${role}/shares/dominant`] = shares.dominant(role) / weight;
    const { guarantees = [], limits = [] } = master.registry.quotas.get(role) ?? {};
    const kinds = { guarantee: guarantees, limit: limits, consumed: heldBy(master, role).consumed };
    for (const [kind, amounts] of Object.entries(kinds))
      for (const [name, amount] of amounts) values[`quota/roles/${role}/resources/${name}/${kind}`] = amount;
  }
  return values;
}

export const aboutMaster = (master: Master, authenticates: boolean): About => ({
  metrics: () => ({
    ...under('master', gauges(master)),
    ...under('master/frameworks', frameworkGauges(master)),
    ...under('allocator/mesos', allocatorGauges(master)),
    ...systemGauges(),
    ...Object.fromEntries(master.counters),
  }),
  flags: () => ({
    allocation_interval: `${master.settings.allocationMs / 1000}secs`,
    authenticate_http_frameworks: String(authenticates),
    authenticate_http_readonly: String(authenticates),
    authenticate_http_readwrite: String(authenticates),
    cluster: 'local',
    ip: LOOPBACK,
    log_dir: dirname(master.log.path),
    port: String(master.info.port),
    registry: 'in_memory',
  }),
});
