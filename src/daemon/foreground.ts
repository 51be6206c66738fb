// The daemon under a supervisor. The command line loads this into its own process, so there is one process to watch.
import type { Framework } from '../framework/framework.js';
import type { ForegroundProgram } from '../rpc/foreground.js';
import { deferred } from '../util/async.js';
import { count } from '../util/text.js';
import { describeEvent, eventTone, type EventRow } from '../views/events.js';
import type { Ending } from './daemon.js';
import { logFault } from './log.js';
import { prepareProcess, serve } from './serve.js';

type Say = (line: string) => void;

/** Offers, messages and the ordinary life of tasks would bury the rest. `events` has them. */
function matters(event: EventRow): boolean {
  if (event.type === 'task_update' || event.type === 'executor_lost') return eventTone(event) === 'bad';
  return event.type !== 'offer' && event.type !== 'offer_rescinded' && event.type !== 'message';
}

/** Logs what matters, and calls `giveUp` when a subscription that we had has ended for good. Returns the way to stop. */
function watch(framework: Framework, say: Say, giveUp: (error: Error) => void): () => void {
  const { state, store, subscription, changes } = framework;
  let seen = store.storedSeq;
  let wasSubscribed = false;
  let last: { whyNot?: string; whyUnstored?: string } = {};
  return changes.listen(() => {
    const news = state.events.between(seen, store.storedSeq).filter(matters);
    seen = store.storedSeq;
    for (const event of news) say(describeEvent(event));

    const { phase, error } = subscription;
    if (wasSubscribed && error && !subscription.active) return giveUp(error);
    // Neither of these is an event: one would come at each retry, and the other cannot be stored.
    const whyNot = wasSubscribed && phase === 'disconnected' ? error?.message : undefined;
    const whyUnstored = store.journal.failure?.message;
    if (whyNot && last.whyNot && whyNot !== last.whyNot) say(`still disconnected: ${whyNot}`);
    if (whyUnstored !== last.whyUnstored) say(whyUnstored ?? 'the journal can be written again');
    last = { whyNot, whyUnstored };
    wasSubscribed ||= phase === 'connected';
  });
}

let isPrepared = false;

export const serveInForeground: ForegroundProgram['serveInForeground'] = async (folder, say) => {
  if (!isPrepared) prepareProcess();
  isPrepared = true;
  const sayLines = (text: string): void => text.split('\n').forEach((line) => say(line));
  // After a fault of our own the state in memory cannot be trusted. The journal can, and the supervisor starts us again.
  const die = (error: unknown): never => {
    sayLines(logFault(folder, error));
    process.exit(1);
  };

  const left = deferred<Ending>();
  let current: Framework | undefined;
  let failure: Error | undefined;
  const daemon = await serve(folder, {
    onLeft: left.resolve,
    supervision: {
      onFault: sayLines,
      watch: (framework) =>
        watch((current = framework), say, (error) => {
          failure = error;
          void daemon?.leave('stopped');
        }),
    },
  });
  if (!daemon) return undefined;
  process.on('uncaughtException', die);

  const ended = left.promise.then((ending) => {
    process.off('uncaughtException', die);
    if (ending === 'discard') return 'moved' as const;
    failure ??= current?.store.journal.failure;
    if (failure) throw failure;
    const live = current?.state.liveCount ?? 0;
    say(live > 0 ? `stopped, and left ${count(live, 'task')} running` : 'stopped');
    return 'stopped' as const;
  });
  return { ended, stop: () => void daemon.leave('stopped') };
};
