import type { Queries } from '../../../rpc/queries.js';
import { count } from '../../../util/text.js';
import { isoTime } from '../../../util/time.js';
import type { EventRow } from '../../../views/events.js';
import { needCluster, needFrameworkOrCluster, type ApiRequest } from '../request.js';

const EVENTS_PER_FRAME = 500;

export async function events(
  request: ApiRequest<EventRow[]>,
  { after, types, follow, everyFramework }: Queries['events']['input'],
): Promise<null> {
  const { framework, signal, send } = request;
  await (everyFramework ? needCluster(request) : needFrameworkOrCluster(request));
  const log = everyFramework ? framework.cluster.state.events : framework.state.events;
  const latest = (): number => (everyFramework ? log.seq : framework.store.storedSeq);
  const end = follow ? Infinity : latest();

  for (let seen = Math.min(after ?? log.keptAfter, latest()); seen < end;) {
    await framework.changes.until(() => latest() > seen, signal);
    // A client that falls behind is told so. It never holds the daemon back.
    if (seen < log.keptAfter) {
      const missed = everyFramework ? 'Some events' : count(log.keptAfter - seen, 'event');
      seen = log.keptAfter;
      await send([
        {
          seq: seen,
          time: isoTime(Date.now()),
          type: 'error',
          message: `${missed} went by before they could be read.`,
        },
      ]);
      continue;
    }
    const upTo = Math.min(latest(), end, seen + EVENTS_PER_FRAME);
    const batch = log.between(seen, upTo).filter((event) => !types?.length || types.includes(event.type));
    seen = upTo;
    if (batch.length > 0) await send(batch);
  }
  return null;
}
