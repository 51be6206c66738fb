// What scripts read from the commands, on a live cluster.
import { after, before, test } from 'node:test';
import { scratchCli } from '../support/cli.js';
import { tour } from './observe/tour.js';
import { assertListed, fieldStands, releases } from './support/releases.js';

const cli = scratchCli();
let notes;
before(async () => (notes = await tour(cli)));
after(() => cli.close());

for (const { name, listing } of releases()) {
  test(`${name}: every list, event, status and result has its JSON fields`, () => {
    assertListed(notes.fields, listing('surface/json-fields.txt'), fieldStands);
  });

  test(`${name}: in a pipe, every column has its place`, () => {
    assertListed(notes.columns, listing('surface/piped-columns.txt'));
  });

  test(`${name}: every way of ending has its exit code`, () => {
    assertListed(notes.exits, listing('surface/exit-codes.txt'));
  });
}
