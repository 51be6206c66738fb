// Agents that fail many of a job's tasks in a row. Such an agent always has room, so it could eat the whole queue.
import type { Streak } from '../state/entries.js';
import type { Job } from '../state/state.js';

export const STREAK = 5;
export const AVOID_MS = 120_000;

export const isFailing = (streak: Streak | undefined, now: number): boolean =>
  streak !== undefined && streak.failures >= STREAK && now < streak.lastAt + AVOID_MS;

export const failingAgents = ({ streaks }: Job, now: number): [string, Streak][] =>
  [...streaks].filter(([, streak]) => isFailing(streak, now));

/**
 * While the job has tasks on other agents, the failing ones get none. Otherwise the fault may be the job's own, and
 * they are only the last choice, so that a broken job still comes to its end.
 */
export function barredAgents(job: Job, now: number): Set<string> {
  const failing = new Set(failingAgents(job, now).map(([agentId]) => agentId));
  if (failing.size > 0)
    for (const { agentId, doubtSince } of job.live) if (!failing.has(agentId) && !doubtSince) return failing;
  return new Set();
}
