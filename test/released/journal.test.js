// A release's journal, before and after it was compacted, under today's daemon.
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { answersOf, compact, conductOf } from './observe/journal.js';
import { anonymous, frameworkFiles, restoredHome } from './support/home.js';
import { assertHolds, releases } from './support/releases.js';

/** Only a job and an answer keep their time. The other entries have that of the compaction. */
const entriesOf = (text) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line))
    .map((entry) => (['kept-job', 'answer'].includes(entry.kind) ? entry : { ...entry, at: typeof entry.at }));

for (const release of releases()) {
  const { name, json, text } = release;

  async function open(t, journal) {
    const home = await restoredHome(release, frameworkFiles(journal));
    t.after(home.close);
    return home;
  }

  async function assertWhole(home) {
    assertHolds(await answersOf(home), json('journal-answers.json'));
    assertHolds(await conductOf(home), json('journal-conduct.json'));
  }

  for (const journal of ['journal.jsonl', 'compacted-journal.jsonl']) {
    test(`${name}: ${journal} tells all that it told, its job file is unchanged, and its work goes on`, async (t) => {
      await assertWhole(await open(t, journal));
    });
  }

  test(`${name}: today's compaction loses nothing, and under the same version writes the same fields`, async (t) => {
    const home = await open(t, 'compacted-journal.jsonl');
    await compact(home);
    const today = entriesOf(anonymous(readFileSync(home.places['journal.jsonl'], 'utf8'), home));
    const released = entriesOf(text('state/compacted-journal.jsonl'));
    const isOfReleasedKind = ({ kind }) => released.some((entry) => entry.kind === kind);
    if (today[0].version === released[0].version) assertHolds(today.filter(isOfReleasedKind), released);
    await assertWhole(home);
  });
}
