import type { ListQuery } from '../../../rpc/queries.js';
import { filterSliced } from '../../../util/sliced.js';
import { asksForEnded, compileFilter, unknownFields } from './filter.js';
import type { Remarks, RowSource } from './row-source.js';

/** The items of a source that pass the query's filter. */
export async function select<Item>(
  source: RowSource<Item, unknown>,
  query: ListQuery,
  remarks: Remarks,
): Promise<Item[]> {
  const matches = compileFilter(query.filter, source, { typing: query.quick });
  const items = await source.items(
    { ...query, ended: query.ended === true || asksForEnded(query.filter, source) },
    remarks,
  );
  if (!matches) return items;
  remarks.warnings.push(...(await unknownFields(query.filter, source, items)));
  return filterSliced(items, matches);
}
