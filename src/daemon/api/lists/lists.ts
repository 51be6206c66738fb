// Answers `list`: a page of a view, cut from a filtered and sorted index that is kept for the next page.
import type { Framework } from '../../../framework/framework.js';
import { frameworkRow } from '../../../framework/rows.js';
import type { ListQuery, Page, Rows, ViewName } from '../../../rpc/queries.js';
import { invalid } from '../../../util/errors.js';
import { filterSliced, sortSliced } from '../../../util/sliced.js';
import { didYouMean } from '../../../util/suggest.js';
import { quote } from '../../../util/text.js';
import { COLUMNS } from '../../../views/columns.js';
import type { EventRow } from '../../../views/events.js';
import { exactExecutorName } from '../../../views/exact-names.js';
import type { LossRow, MessageRow } from '../../../views/rows.js';
import { asksForEnded, compileFilter } from './filter.js';
import { agentSource, taskSource } from './large-views.js';
import { MasterAnswers } from './master-answers.js';
import { sourceOfRows, type RowSource } from './row-source.js';

const KEPT_INDEXES = 12;
/** An index that took this long or less is simply made again. */
const CHEAP_MS = 3;
/** A dearer one is made again only after this many times its cost, which bounds its share of the daemon's time. */
const REST_FACTOR = 10;
const PAGING_MS = 30_000;

interface Index {
  items: unknown[] | undefined;
  version: number;
  builtAt: number;
  costMs: number;
  building?: Promise<void>;
  timer?: NodeJS.Timeout;
  /** Where the anchor was last found. */
  anchorAt: number;
}

const DEFAULT_SORTS: Partial<Record<ViewName, string>> = {
  agents: 'host',
  offers: 'host',
  frameworks: 'name',
  executors: 'host',
};

function messageRows(events: EventRow[]): MessageRow[] {
  return events.flatMap((event) => (event.type === 'message' ? event : []));
}

export class Lists {
  readonly answers: MasterAnswers;
  readonly tasks;
  readonly agents;
  private readonly views: Record<ViewName, RowSource<unknown, unknown>>;
  private readonly indexes = new Map<string, Index>();

  constructor(private readonly framework: Framework) {
    const { state, store, cluster } = framework;
    const answers = (this.answers = new MasterAnswers(framework));
    const events = (all = false): EventRow[] =>
      (all ? cluster.state.events.between(0) : state.events.between(0, store.storedSeq)).reverse();
    const byId = ({ id }: { id: string }): string => id;
    this.views = {
      tasks: (this.tasks = taskSource(framework)),
      agents: (this.agents = agentSource(framework)),
      offers: sourceOfRows('offers', () => framework.offers.pool.rows, byId),
      frameworks: sourceOfRows(
        'frameworks',
        () =>
          [...cluster.state.frameworks.values()]
            .filter(({ removed }) => !removed)
            .map((each) => frameworkRow(each, each.id === state.frameworkId)),
        byId,
      ),
      executors: sourceOfRows(
        'executors',
        (query) => answers.executors(query.everyFramework === true, query.quick === true),
        exactExecutorName,
      ),
      jobs: sourceOfRows(
        'jobs',
        () => [...state.jobsByName.values()].map(framework.jobRow).reverse(),
        (row) => row.name,
      ),
      preemptions: sourceOfRows('preemptions', (query) => framework.preemptions.rows(query.ended), byId),
      events: sourceOfRows(
        'events',
        (query) => events(query.everyFramework),
        (row) => String(row.seq),
      ),
      messages: sourceOfRows(
        'messages',
        () => messageRows(events()),
        (row) => String(row.seq),
      ),
      losses: sourceOfRows('losses', () => this.losses(), byId),
      maintenance: sourceOfRows(
        'maintenance',
        (query) => answers.maintenance(query.quick === true),
        (row) => `${row.hostname} ${row.ip}`,
      ),
      volumes: sourceOfRows(
        'volumes',
        (query) => answers.volumes(query.quick === true),
        (row) => `${row.agent_id}/${row.id}`,
      ),
    };
  }

  async page(query: ListQuery, warning: string | null): Promise<Page<Rows[ViewName]>> {
    const view = Object.hasOwn(this.views, query.view) ? this.views[query.view] : undefined;
    if (!view) throw invalid(`There is no view ${quote(query.view)}.`);
    const index = await this.indexFor(query, view);
    const items = index.items ?? [];
    const { limit = items.length, anchor, anchorAt = 0 } = query;
    const found = anchor === undefined ? -1 : findNear(items, index.anchorAt, (item) => view.key(item) === anchor);
    if (found >= 0) index.anchorAt = found;
    const wanted = found >= 0 ? found - anchorAt : (query.offset ?? 0);
    const offset = Math.max(0, query.quick ? Math.min(wanted, items.length - limit) : wanted);
    const shown = items.slice(offset, offset + limit);
    return {
      rows: shown.map((item) => view.row(item) as Rows[ViewName]),
      keys: shown.map((item) => view.key(item)),
      offset,
      total: items.length,
      warning,
    };
  }

  private losses(): LossRow[] {
    const { gauges, state } = this.framework.cluster;
    const named = [...state.agents.lost].filter((agent) => agent.state === 'unreachable').length;
    const nameOf = (id: string): string =>
      id === this.framework.state.frameworkId && !state.frameworks.has(id)
        ? this.framework.options.name
        : state.frameworkName(id);
    return state.agents.losses.rows(nameOf, (gauges.unreachable ?? 0) - named);
  }

  private async indexFor(query: ListQuery, view: RowSource<unknown, unknown>): Promise<Index> {
    const key = JSON.stringify([
      query.view,
      query.filter,
      query.sort,
      query.descending,
      query.ended,
      query.everyFramework,
      query.quick,
    ]);
    const index = this.indexes.get(key) ?? { items: undefined, version: -1, builtAt: 0, costMs: 0, anchorAt: 0 };
    this.indexes.delete(key);
    this.indexes.set(key, index);
    for (const oldest of [...this.indexes.keys()].slice(0, -KEPT_INDEXES)) this.indexes.delete(oldest);

    const age = Date.now() - index.builtAt;
    if (!query.quick) {
      // The later pages of one listing come from the index of its first, so that no row is skipped or repeated.
      if (!query.offset || age > PAGING_MS) await this.build(index, query, view);
    } else if (index.version !== this.framework.changes.version) {
      if (!index.items || index.costMs <= CHEAP_MS) await this.buildOnce(index, query, view);
      else this.rebuildLater(index, query, view, index.costMs * REST_FACTOR - age);
    }
    return index;
  }

  private rebuildLater(index: Index, query: ListQuery, view: RowSource<unknown, unknown>, ms: number): void {
    if (index.timer || index.building) return;
    index.timer = setTimeout(
      () => {
        index.timer = undefined;
        this.buildOnce(index, query, view).then(
          () => this.framework.changes.redraw(),
          () => {},
        );
      },
      Math.max(0, ms),
    );
  }

  private buildOnce(index: Index, query: ListQuery, view: RowSource<unknown, unknown>): Promise<void> {
    index.building ??= this.build(index, query, view).finally(() => (index.building = undefined));
    return index.building;
  }

  private async build(index: Index, query: ListQuery, view: RowSource<unknown, unknown>): Promise<void> {
    const started = performance.now();
    const { version } = this.framework.changes;
    const sort = checkedSort(query);
    const matches = compileFilter(query.filter, view, { typing: query.quick });
    let items = await view.items({ ...query, ended: query.ended === true || asksForEnded(query.filter, view) });
    if (matches) items = await filterSliced(items, matches);
    if (sort) items = await sortSliced(items, (item) => view.sortValue(item, sort), query.descending === true);
    else if (query.descending) items.reverse();
    Object.assign(index, { items, version, builtAt: Date.now(), costMs: performance.now() - started });
  }
}

function checkedSort({ view, sort = DEFAULT_SORTS[view] }: ListQuery): string | undefined {
  const keys = COLUMNS[view].map(({ key }) => key);
  if (sort === undefined || keys.includes(sort)) return sort;
  throw invalid(
    `Cannot sort ${view} by ${quote(sort)}.${didYouMean(sort, keys) || ` The columns are ${keys.join(', ')}.`}`,
  );
}

/** Searches outwards, because a selected row seldom moves far. */
function findNear<Item>(items: Item[], start: number, matches: (item: Item) => boolean): number {
  const from = Math.min(start, items.length - 1);
  for (let distance = 0; distance < items.length; distance++) {
    if (from + distance < items.length && matches(items[from + distance] as Item)) return from + distance;
    if (distance > 0 && from - distance >= 0 && matches(items[from - distance] as Item)) return from - distance;
  }
  return -1;
}
