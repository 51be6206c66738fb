import { formatDuration } from '../mesos/durations.js';
import { isFinalState } from '../mesos/task-states.js';
import { count } from '../mesos/text.js';
import type { App } from './app.js';

/** What stays behind when the operator leaves, and for how long. */
export function farewell({ cluster: { status, detached }, isLocal, readOnly }: App): string {
  const lines: string[] = [];
  if (status && !readOnly) {
    const live = Object.entries(status.tasks).reduce((sum, [state, n]) => sum + (isFinalState(state) ? 0 : n), 0);
    const timeout = formatDuration(status.failover_timeout_seconds * 1000);
    const [keep, them] = live === 1 ? ['keeps', 'it'] : ['keep', 'them'];
    lines.push(live === 0 ? 'No tasks are running.' : `${count(live, 'task')} ${keep} running.`);
    if (live > 0) {
      const when = detached ? 'The daemon is not running: if nobody returns' : 'If the daemon stops and nobody returns';
      lines.push(`${when}, Mesos kills ${them} after ${timeout}.`);
    }
    if (status.queued > 0) lines.push(`Still queued: ${count(status.queued, 'instance')}.`);
  }
  if (isLocal) lines.push("The embedded cluster is still up. 'mesos-ts local down' stops it.");
  return lines.map((line) => `${line}\n`).join('');
}
