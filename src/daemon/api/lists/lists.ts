// Answers `list`: a page of a view, cut from a filtered and sorted index that is kept for the next page.
import type { Framework } from '../../../framework/framework.js';
import type { ListQuery, Page } from '../../../rpc/queries.js';
import { invalid } from '../../../util/errors.js';
import { sortSliced } from '../../../util/sliced.js';
import { didYouMean } from '../../../util/suggest.js';
import { quote } from '../../../util/text.js';
import { viewNamed, VIEWS, type Rows, type ViewName } from '../../../views/index.js';
import { sourceOfRows, type Remarks, type RowSource } from './row-source.js';
import { select } from './select.js';
import { SOURCES, type Source } from './sources.js';

const KEPT_INDEXES = 12;
/** An index that took this long or less is simply made again. */
const CHEAP_MS = 3;
/** A dearer one is made again only after this many times its cost, which bounds its share of the daemon's time. */
const REST_FACTOR = 10;
const PAGING_MS = 30_000;

interface Index {
  items: unknown[] | undefined;
  remarks: Remarks;
  version: number;
  builtAt: number;
  costMs: number;
  building?: Promise<void>;
  timer?: NodeJS.Timeout;
  /** Where the anchor was last found. */
  anchorAt: number;
}

export class Lists {
  private readonly indexes = new Map<string, Index>();

  constructor(private readonly framework: Framework) {}

  async page(query: ListQuery, warning: string | null): Promise<Page<Rows[ViewName]>> {
    const { framework } = this;
    const given: Source<Rows[ViewName]> = SOURCES[query.view];
    const source: RowSource<unknown, Rows[ViewName]> =
      'large' in given
        ? given.large(framework)
        : sourceOfRows(viewNamed(query.view), (asked, remarks) => given.rows(framework, asked, remarks));
    const index = await this.indexFor(query, source);
    const items = index.items ?? [];
    const { limit = items.length, anchor, anchorAt = 0 } = query;
    const found = anchor === undefined ? -1 : findNear(items, index.anchorAt, (item) => source.key(item) === anchor);
    if (found >= 0) index.anchorAt = found;
    const wanted = found >= 0 ? found - anchorAt : (query.offset ?? 0);
    const offset = Math.max(0, query.quick ? Math.min(wanted, items.length - limit) : wanted);
    const shown = items.slice(offset, offset + limit);
    return {
      rows: shown.map((item) => source.row(item)),
      keys: shown.map((item) => source.key(item)),
      offset,
      total: items.length,
      warning: [warning ?? [], index.remarks.warnings].flat().join(' ') || null,
      note: index.remarks.note,
    };
  }

  private async indexFor(query: ListQuery, source: RowSource<unknown, unknown>): Promise<Index> {
    const key = JSON.stringify([
      query.view,
      query.filter,
      query.sort,
      query.descending,
      query.ended,
      query.everyFramework,
      query.by,
      query.liveFirst,
      query.foldOffers,
      query.quick,
    ]);
    const index = this.indexes.get(key) ?? {
      items: undefined,
      remarks: { warnings: [] },
      version: -1,
      builtAt: 0,
      costMs: 0,
      anchorAt: 0,
    };
    this.indexes.delete(key);
    this.indexes.set(key, index);
    for (const oldest of [...this.indexes.keys()].slice(0, -KEPT_INDEXES)) this.indexes.delete(oldest);

    const age = Date.now() - index.builtAt;
    if (!query.quick) {
      // The later pages of one listing come from the index of its first, so that no row is skipped or repeated.
      if (!query.offset || age > PAGING_MS) await this.build(index, query, source);
    } else if (index.version !== this.framework.changes.version) {
      if (!index.items || index.costMs <= CHEAP_MS) await this.buildOnce(index, query, source);
      else this.rebuildLater(index, query, source, index.costMs * REST_FACTOR - age);
    }
    return index;
  }

  private rebuildLater(index: Index, query: ListQuery, source: RowSource<unknown, unknown>, ms: number): void {
    if (index.timer || index.building) return;
    index.timer = setTimeout(
      () => {
        index.timer = undefined;
        this.buildOnce(index, query, source).then(
          () => this.framework.changes.redraw(),
          () => {},
        );
      },
      Math.max(0, ms),
    );
  }

  private buildOnce(index: Index, query: ListQuery, source: RowSource<unknown, unknown>): Promise<void> {
    index.building ??= this.build(index, query, source).finally(() => (index.building = undefined));
    return index.building;
  }

  private async build(index: Index, query: ListQuery, source: RowSource<unknown, unknown>): Promise<void> {
    const started = performance.now();
    const { version } = this.framework.changes;
    const sort = checkedSort(query);
    const remarks: Remarks = { warnings: [] };
    let items = await ('filtersItself' in SOURCES[query.view]
      ? source.items(query, remarks)
      : select(source, query, remarks));
    const { descending = false } = query;
    if (sort && (descending || sort !== source.sortedBy))
      items = await sortSliced(items, (item) => source.sortValue(item, sort), descending);
    else if (descending) items.reverse();
    Object.assign(index, { items, remarks, version, builtAt: Date.now(), costMs: performance.now() - started });
  }
}

function checkedSort({ view, sort = VIEWS[view].sort }: ListQuery): string | undefined {
  const keys = VIEWS[view].columns.map(({ key }) => key);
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
