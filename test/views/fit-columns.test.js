import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { fitColumns, GAP, totalWidth } from '../../src/views/fit-columns.js';
import { holds } from '../support/property.js';

const column = fc.record({
  wanted: fc.oneof(fc.nat(12), fc.nat(150)),
  dropRank: fc.option(fc.integer({ min: 1, max: 7 }), { nil: undefined, freq: 3 }),
  whole: fc.constantFrom(false, false, false, true),
});

/** Checks `check(kept, dropped, room)` on many tables. Blank columns are in neither list. */
const forAnyTable = (check) =>
  holds(
    fc.property(fc.array(column, { maxLength: 12 }), fc.nat(250), (generated, room) => {
      const columns = generated.map((each, place) => ({ ...each, place }));
      const kept = fitColumns(columns, room);
      check(
        kept,
        columns.filter(({ wanted, place }) => wanted > 0 && !kept.some((each) => each.place === place)),
        room,
      );
    }),
    1000,
  );

const spanOf = (columns, widthOf) => totalWidth(columns.map(widthOf), GAP);

test('columns keep their order and fit, unless those that always show cannot', () =>
  forAnyTable((kept, _, room) => {
    kept.forEach(({ width, wanted, whole, place }, at) => {
      assert.ok(width >= (whole ? wanted : 1) && width <= wanted);
      assert.ok(at === 0 || place > kept[at - 1].place);
    });
    if (spanOf(kept, ({ width }) => width) > room)
      assert.ok(kept.every(({ dropRank, whole, width }) => !dropRank && (whole || width === 1)));
  }));

test('nothing is cut while there is room for it', () =>
  forAnyTable((kept, dropped, room) => {
    if (spanOf([...kept, ...dropped], ({ wanted }) => wanted) <= room) assert.deepEqual(dropped, []);
    const cut = kept.filter(({ width, wanted }) => width < wanted);
    if (cut.length > 0) assert.ok(room - spanOf(kept, ({ width }) => width) < cut.length);
  }));

test('what went wrong drops last, and only when cutting every column short would not save it', () =>
  forAnyTable((kept, dropped, room) => {
    for (const { dropRank } of dropped) assert.ok(dropRank && kept.every((each) => (each.dropRank ?? 0) <= dropRank));
    const [last] = dropped.toSorted((a, b) => a.dropRank - b.dropRank);
    if (last?.dropRank <= 2)
      assert.ok(spanOf([...kept, last], ({ wanted, whole }) => (whole ? wanted : Math.min(wanted, 12))) > room);
  }));
