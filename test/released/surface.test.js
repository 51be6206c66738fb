// The names and numbers that a release made public.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { scratchCli } from '../support/cli.js';
import { commandsOf, usageStands } from './observe/help.js';
import { protoFields } from './observe/proto.js';
import { defaultKeys, viewColumns } from './support/internals.js';
import * as library from './support/library.js';
import { assertListed, releases } from './support/releases.js';

for (const { name, listing, text } of releases()) {
  test(`${name}: every command has its operands, flags, short flags and choices`, async (t) => {
    const cli = scratchCli();
    t.after(() => cli.close());
    assertListed(await commandsOf(cli), listing('surface/commands.txt'), usageStands);
  });

  test(`${name}: every binding has its name and its default keys`, () => {
    assertListed(defaultKeys(), listing('surface/keys.txt'));
  });

  test(`${name}: every view and column has its name`, () => {
    assertListed(viewColumns(), listing('surface/views.txt'));
  });

  test(`${name}: every field and enum value of proto/ has its number, and no message needs more`, () => {
    const [today, released] = [protoFields(), listing('surface/proto.txt')];
    assertListed(today, released);
    const required = Object.keys(released).map((type) => [type, today[type].filter((field) => field.endsWith('!'))]);
    assertListed(released, Object.fromEntries(required));
  });

  test(`${name}: the built library exports every class and function`, () => {
    const names = text('surface/exports.d.ts').match(/(?<=^export declare \w+ )\w+/gm);
    assert.deepEqual(
      names.filter((each) => typeof library[each] !== 'function'),
      [],
    );
  });
}
