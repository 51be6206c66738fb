// An agent's gauges, counters and flags, under Mesos's names.
import { dirname } from 'node:path';
import type { TaskState } from '../../generated/types.js';
import { shortState } from '../../mesos/task-states.js';
import { resourceGauges, systemGauges, under, type Gauges } from '../gauges.js';
import type { About } from '../http/about.js';
import { LOOPBACK } from '../messages.js';
import type { Agent } from './agent.js';

const LIVE: TaskState[] = ['TASK_STAGING', 'TASK_STARTING', 'TASK_RUNNING', 'TASK_KILLING'];
const ENDED: TaskState[] = ['TASK_FINISHED', 'TASK_FAILED', 'TASK_KILLED', 'TASK_LOST', 'TASK_GONE'];

function gauges(agent: Agent): Gauges {
  const executors = [...agent.executors.values()];
  const live = executors.filter(({ isTerminating }) => !isTerminating);
  const running = live.filter(({ hasSubscribed }) => hasSubscribed).length;
  const values: Gauges = {
    registered: agent.link ? 1 : 0,
    uptime_secs: (Date.now() - agent.startedAt) / 1000,
    frameworks_active: agent.frameworks.length,
    executors_registering: live.length - running,
    executors_running: running,
    executors_terminating: executors.length - live.length,
    ...resourceGauges(
      agent.total,
      executors.flatMap(({ resources }) => resources),
    ),
  };
  for (const state of LIVE)
    values[`tasks_${shortState(state)}`] = [...agent.tasks.values()].filter(({ task }) => task.state === state).length;
  for (const state of ENDED) values[`tasks_${shortState(state)}`] = agent.ends.get(state) ?? 0;
  return values;
}

export const aboutAgent = (agent: Agent): About => ({
  flags: () => ({
    hostname: agent.info.hostname,
    ip: LOOPBACK,
    port: String(agent.info.port),
    work_dir: agent.folder,
    log_dir: dirname(agent.log.path),
    agent_subsystems: 'container_exec',
  }),
  metrics: () => ({ ...under('slave', gauges(agent)), ...systemGauges() }),
});
