// Opens the logs that the UI's viewer shows.
import { RunFolders } from '../../client/files/run-folders.js';
import { ServerLog } from '../../client/files/server-log.js';
import type { DaemonClient } from '../../rpc/daemon-client.js';
import type { LogSet, LogTarget } from '../../rpc/file-host.js';
import type { Sandbox } from '../../rpc/sandbox-queries.js';
import { deferred, sleep } from '../../util/async.js';
import { within } from '../../util/within.js';
import { FollowedLog } from './followed-log.js';
import { MAX_FOLLOWED } from './log-reader.js';
import { connect, TaskSandbox } from './sandboxes.js';

/** Logs that open later than this come after the others. */
const OPENING_MS = 1500;
const NEW_TASKS_MS = 3000;

/** The loops here end only by `signal`, and a task that the daemon has forgotten has ended. */
const ignore = (): void => {};

export async function followLogs(
  daemon: DaemonClient,
  target: LogTarget,
  signal: AbortSignal,
  onChange: () => void,
): Promise<LogSet> {
  const connection = await connect(daemon, signal);
  const set: LogSet = { logs: [], leftOut: 0 };
  const opened = deferred();
  const follow = (log: FollowedLog, hasEnded: () => boolean): void => {
    set.logs.push(log);
    const changed = (): void => {
      if (set.logs.every(({ state }) => state !== 'opening')) opened.resolve();
      onChange();
    };
    log.follow(hasEnded, signal, changed).catch(ignore);
  };

  if (target.kind === 'master' || target.kind === 'agent') {
    const agent = target.kind === 'agent' ? await daemon.query('agentAddress', target, { signal }) : undefined;
    follow(FollowedLog.ofServer(new ServerLog(connection, signal, agent)), () => false);
  } else {
    const choice = target.kind === 'file' ? { names: [target.task] } : target.tasks;
    const runs = new RunFolders();
    const followed = new Set<string>();
    const add = (places: Sandbox[]): void => {
      const fresh = places.filter(({ task }) => !followed.has(task.id));
      for (const place of fresh.splice(0, MAX_FOLLOWED - followed.size)) {
        followed.add(place.task.id);
        const sandbox = new TaskSandbox(daemon, connection, place, signal, runs);
        let { ended } = place.task;
        const awaitEnd = (): Promise<void> => sandbox.waitFor().catch(ignore);
        if (!ended) void awaitEnd().then(() => (ended = true));
        if (target.kind === 'file') follow(FollowedLog.ofFile(sandbox, target.path), () => ended);
        else for (const stream of target.streams) follow(FollowedLog.ofStream(sandbox, stream), () => ended);
      }
      set.leftOut = fresh.length;
    };
    const addLater = async (): Promise<void> => {
      for (;;) {
        await sleep(NEW_TASKS_MS, signal);
        await daemon.query('sandboxes', choice, { signal }).then(add, ignore);
      }
    };
    add(await daemon.query('sandboxes', choice, { signal }));
    if ((choice.jobs || choice.wholeJob) && !choice.previous) addLater().catch(ignore);
  }
  await within(OPENING_MS, opened.promise);
  return set;
}
