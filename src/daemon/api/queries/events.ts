import { setImmediate as nextTurn } from 'node:timers/promises';
import type { EventLog } from '../../../cluster/event-log.js';
import type { EventChoice, EventSpan } from '../../../rpc/event-queries.js';
import { count } from '../../../util/text.js';
import { isoTime, timeOrNull } from '../../../util/time.js';
import { isGap, type EventRow } from '../../../views/events.js';
import { eventSource } from '../event-source.js';
import { compileFilter } from '../lists/filter.js';
import { eventOf, momentsSince, oldestState } from '../rebuilt-events.js';
import { needCluster, needFrameworkOrCluster, type ApiRequest } from '../request.js';

const EVENTS_PER_FRAME = 500;

/** The log, and the number of its last event that may be shown: one of our own must be on disk first. */
async function openLog(request: ApiRequest, everyFramework = false): Promise<[EventLog, () => number]> {
  const { cluster, state, store } = request.framework;
  await (everyFramework ? needCluster(request) : needFrameworkOrCluster(request));
  const { events: ofCluster } = cluster.state;
  return everyFramework ? [ofCluster, () => ofCluster.seq] : [state.events, () => store.storedSeq];
}

export async function eventSpan(
  request: ApiRequest,
  { since, filter, everyFramework }: EventChoice,
): Promise<EventSpan> {
  const { framework, signal } = request;
  // A bad filter is refused before the client has said anything else.
  compileFilter(filter, eventSource(framework));
  const [log, latest] = await openLog(request, everyFramework);
  // What the stream does not tell is looked for only while a client is there, which a polling script hardly is.
  if (everyFramework) {
    await (framework.cluster.phase === 'live'
      ? framework.cluster.gauges.refresh()
      : framework.cluster.settled(true, signal));
    // What that look found joins the log once it is on disk. With a full disk, a later poll gets it.
    await framework.store.stored(signal).catch(() => {});
  }
  const begins = everyFramework && !log.hasDropped ? log.madeAt : log.oldestAt;
  const rebuilds = everyFramework && since !== undefined && since < (begins ?? 0);
  return {
    seq: latest(),
    seenSince: timeOrNull(begins),
    dropped: log.hasDropped,
    rebuiltSince: timeOrNull(rebuilds ? await oldestState(framework) : undefined),
    warning: everyFramework ? framework.cluster.warning : null,
  };
}

/** Stands for the events between `seen` and the oldest that is kept. Its number is the one to go on from. */
function gapAfter(seen: number, log: EventLog, everyFramework = false): EventRow {
  const missed = everyFramework ? 'Some events' : count(log.keptAfter - seen, 'event');
  const why = log.hasDropped ? '' : `: this daemon has watched the cluster only since ${isoTime(log.madeAt)}`;
  const advice = everyFramework ? ' --since with a time rebuilds what the master still knows.' : '';
  const message = `${missed} went by before they could be read${why}.${advice}`;
  return { seq: log.keptAfter, time: isoTime(Date.now()), type: 'error', message, missed: true };
}

export async function events(request: ApiRequest<EventRow[]>, choice: EventChoice): Promise<null> {
  const { after, since, types, filter, follow, everyFramework } = choice;
  const { framework, signal, send } = request;
  const matches = compileFilter(filter, eventSource(framework));
  const isWanted = (event: EventRow): boolean =>
    isGap(event) || ((!types?.length || types.includes(event.type)) && (matches?.(event) ?? true));
  const show = async (batch: EventRow[]): Promise<void> => {
    const wanted = batch.filter(isWanted);
    if (wanted.length > 0) await send(wanted);
    // A quick client, or a filter that lets little through, would otherwise keep the daemon from its work.
    if (batch.length === EVENTS_PER_FRAME) await nextTurn();
  };

  const [log, latest] = await openLog(request, everyFramework);
  let seen = Math.min(after ?? log.keptAfter, latest());
  // A number that this daemon has not reached is from another, whose clock was ahead.
  if (everyFramework && after !== undefined && after > latest()) seen = 0;
  if (since !== undefined && everyFramework) {
    const { moments, seq } = await momentsSince(framework, since);
    for (let at = 0; at < moments.length && !signal.aborted; at += EVENTS_PER_FRAME)
      await show(moments.slice(at, at + EVENTS_PER_FRAME).map((moment) => eventOf(framework, moment)));
    if (!follow) return null;
    seen = seq;
  } else if (since !== undefined) {
    seen = Math.min(log.lastBefore(since), latest());
  }

  for (const end = follow ? Infinity : latest(); seen < end;) {
    await framework.changes.until(() => latest() > seen, signal);
    const from = seen;
    // A client that falls behind is told so. It never holds the daemon back.
    seen = from < log.keptAfter ? log.keptAfter : Math.min(latest(), end, from + EVENTS_PER_FRAME);
    await show(from < log.keptAfter ? [gapAfter(from, log, everyFramework)] : log.between(from, seen));
  }
  return null;
}
