// Events as a list: what a filter sees of one, and the rows of the UI's view.
import type { ClusterState } from '../../cluster/cluster-state.js';
import type { Framework } from '../../framework/framework.js';
import { formatAmount, summarizeAttributes } from '../../mesos/resource-summary.js';
import { filterSliced, mapSliced } from '../../util/sliced.js';
import { events, type EventRow } from '../../views/events.js';
import type { Texts } from './lists/filter.js';
import { sourceOfRows, type RowSource } from './lists/row-source.js';
import { foldOffers } from './offer-folding.js';
import { eventOf, momentsSince } from './rebuilt-events.js';

const LISTED_REBUILT = 2000;

const beginnings = new WeakMap<ClusterState, Promise<EventRow[]>>();

/** The last of what happened before the daemon looked. That cannot change, so it is worked out once. */
function beginningOf(framework: Framework): Promise<EventRow[]> | EventRow[] {
  const { state, loaded } = framework.cluster;
  if (!loaded || state.events.hasDropped) return [];
  const rebuild = async (): Promise<EventRow[]> => {
    const unseen = await filterSliced((await momentsSince(framework, 0)).moments, (moment) => !('seen' in moment));
    return mapSliced(unseen.slice(-LISTED_REBUILT), (moment) => eventOf(framework, moment));
  };
  const beginning = beginnings.get(state) ?? rebuild();
  beginnings.set(state, beginning);
  return beginning;
}

/** What an event holds only as an id: its framework's name, and its agent's attributes. */
function namedBy({ cluster, state, options }: Framework, event: EventRow, field: string): Texts {
  if (field === 'framework') {
    const id = 'framework_id' in event ? event.framework_id : undefined;
    return [id && (id === state.frameworkId ? options.name : cluster.state.frameworkName(id))];
  }
  const { attributes } = ('agent_id' in event && cluster.state.agents.byId.get(event.agent_id)) || {};
  const attribute = attributes?.find(({ name }) => name === field);
  return attribute ? [formatAmount('', summarizeAttributes([attribute])[field] ?? '')] : [];
}

export function eventSource(framework: Framework): RowSource<EventRow, EventRow> {
  const { cluster, state, store } = framework;
  const source = sourceOfRows(events, async (query) => {
    const all = query.everyFramework
      ? [...(await beginningOf(framework)), ...cluster.state.events.between(0)]
      : state.events.between(0, store.storedSeq);
    return query.foldOffers ? foldOffers(all.reverse()) : all.reverse();
  });
  return { ...source, field: (event, name) => [...source.field(event, name), ...namedBy(framework, event, name)] };
}
