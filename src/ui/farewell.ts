import { formatDuration } from '../mesos/durations.js';
import { isFinalState } from '../mesos/task-states.js';
import type { Status } from '../rpc/queries.js';
import { count, printable } from '../util/text.js';
import { clock } from '../util/time.js';
import type { App } from './app.js';

function aboutTasks(status: Status, detachedSince: string | undefined): string[] {
  const live = Object.entries(status.tasks).reduce((sum, [state, n]) => sum + (isFinalState(state) ? 0 : n), 0);
  if (live === 0) return detachedSince ? [] : ['No tasks are running.'];
  const [keep, were, them] = live === 1 ? ['keeps', 'was', 'it'] : ['keep', 'were', 'them'];
  const kills = `Mesos kills ${them} after ${formatDuration(status.failover_timeout_seconds * 1000)}.`;
  const tasks = count(live, 'task');
  return detachedSince
    ? [
        `${tasks} ${were} running when the daemon stopped at ${clock(detachedSince)}.`,
        `Unless it is started again, ${kills}`,
      ]
    : [`${tasks} ${keep} running.`, `If the daemon stops and is not started again, ${kills}`];
}

/** What stays behind when the operator leaves, and for how long. */
export function farewell({ cluster: { status, detached }, isLocal, readOnly }: App): string {
  const lines = status && !readOnly ? aboutTasks(status, detached?.since) : [];
  if (status && status.queued > 0 && !readOnly) lines.push(`Still queued: ${count(status.queued, 'instance')}.`);
  if (isLocal && !detached && !status?.error)
    lines.push("The local cluster is still up. 'mesos-ts local down' stops it.");
  return lines.map((line) => `${line}\n`).join('');
}

export const placeName = ({ host }: App): string => host.context?.name ?? host.daemon.target.cluster;

/** After a switch of context, each line says which cluster it is about. */
export function farewells(leftBehind: ReadonlyMap<string, string>, app: App): string {
  if (leftBehind.size === 0) return farewell(app);
  const all = [...leftBehind, [placeName(app), farewell(app)] as const];
  return all.map(([name, text]) => text.replaceAll(/^(?=.)/gm, () => `${printable(name)}: `)).join('');
}
