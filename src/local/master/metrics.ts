// The master's gauges, counters and flags, under Mesos's names.
import { fromNanoseconds } from '../../mesos/durations.js';
import { shortState, TASK_STATES } from '../../mesos/task-states.js';
import type { About } from '../http/about.js';
import { isTerminal, LOOPBACK } from '../messages.js';
import { quantityOf } from '../resource-forms.js';
import { tasksListing } from './listings.js';
import type { Master } from './state.js';

function gauges(master: Master): Record<string, number> {
  const agents = [...master.agents.values()];
  const connected = agents.filter(({ link }) => link).length;
  const active = agents.filter((agent) => master.isActive(agent)).length;
  const subscribed = [...master.frameworks.values()].filter(({ subscription }) => subscription).length;
  const values: Record<string, number> = {
    elected: 1,
    uptime_secs: (Date.now() - fromNanoseconds(master.startedAt)) / 1000,
    slaves_connected: connected,
    slaves_disconnected: agents.length - connected,
    slaves_active: active,
    slaves_inactive: agents.length - active,
    slaves_unreachable: master.registry.unreachable.size,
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

  const [total, used] = [agents.flatMap((agent) => agent.total), agents.flatMap((agent) => agent.used())];
  for (const name of ['cpus', 'gpus', 'mem', 'disk']) {
    for (const kind of ['', '_revocable']) {
      const [whole = 0, taken = 0] = [total, used].map((list) =>
        quantityOf(
          list.filter(({ revocable }) => !revocable === !kind),
          name,
        ),
      );
      Object.assign(values, {
        [`${name}${kind}_total`]: whole,
        [`${name}${kind}_used`]: taken,
        [`${name}${kind}_percent`]: whole && taken / whole,
      });
    }
  }
  return values;
}

export const aboutMaster = (master: Master, authenticates: boolean): About => ({
  metrics: () => ({
    ...Object.fromEntries(Object.entries(gauges(master)).map(([name, value]) => [`master/${name}`, value])),
    ...Object.fromEntries(master.counters),
  }),
  flags: () => ({
    allocation_interval: `${master.settings.allocationMs / 1000}secs`,
    authenticate_http_frameworks: String(authenticates),
    authenticate_http_readonly: String(authenticates),
    authenticate_http_readwrite: String(authenticates),
    cluster: 'local',
    ip: LOOPBACK,
    port: String(master.info.port),
    registry: 'in_memory',
  }),
});
