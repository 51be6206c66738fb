// Records this checkout's build as a release: node --import=tsx test/released/record.js NAME
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FULL_JOBS } from '../job/every-field.js';
import { scratchCli } from '../support/cli.js';
import { emitDeclarations, flattenDeclarations } from './observe/declarations.js';
import { conversation } from './observe/frames.js';
import { ask, requestsOfCommand } from './observe/handshake.js';
import { commandsOf } from './observe/help.js';
import { answersOf, compact, conductOf } from './observe/journal.js';
import { protoFields } from './observe/proto.js';
import { tour } from './observe/tour.js';
import { anonymous, daemonFolder, frameworkFiles, placesIn, restoredHome } from './support/home.js';
import { defaultKeys, viewColumns } from './support/internals.js';
import { encodeJob } from './support/library.js';
import { fieldsOf, FIXTURES, formatListing, releaseNamed } from './support/releases.js';

const name = process.argv[2];
if (!name || existsSync(join(FIXTURES, name))) {
  console.error('Name a release that is not recorded yet, as in: record.js 0.2.0');
  process.exit(2);
}
const release = releaseNamed(name);
for (const folder of ['state', 'surface']) mkdirSync(join(FIXTURES, name, folder), { recursive: true });

const write = (file, text) => writeFileSync(join(FIXTURES, name, file), text);
const writeListing = (file, listing) => write(`surface/${file}`, formatListing(listing));
const read = (file) => readFileSync(file, 'utf8');

/** Writes an object of lists, with a line for each item. */
function writeLists(file, lists, site) {
  const lines = (items) => items.map((item) => `  ${JSON.stringify(item)}`).join(',\n');
  const text = `{\n${Object.entries(lists)
    .map(([key, items]) => `"${key}": [\n${lines(items)}\n]`)
    .join(',\n')}\n}\n`;
  write(file, site ? anonymous(text, site) : text);
}

async function inHome(files, body) {
  const home = await restoredHome(release, files);
  await body(home).finally(home.close);
}

async function keepState(site) {
  for (const [file, place] of Object.entries(placesIn(site))) write(`state/${file}`, anonymous(read(place), site));
  const local = join(site.home, 'local');
  const [id] = readdirSync(join(local, 'trees'));
  writeLists('state/local-trees.json', { trees: [{ id, content: read(join(local, 'trees', id)) }] });
  writeListing('local-control.txt', { status: fieldsOf((await ask(local, [{ method: 'status' }]))[0]) });
}

const cli = scratchCli();
try {
  const { exits, fields, columns } = await tour(cli, keepState);
  writeListing('exit-codes.txt', exits);
  writeListing('json-fields.txt', fields);
  writeListing('piped-columns.txt', columns);
  writeListing('commands.txt', await commandsOf(cli));
  await emitDeclarations(join(cli.home, 'types'));
  write('surface/exports.d.ts', flattenDeclarations(join(cli.home, 'types')));
} finally {
  await cli.close();
}
writeListing('keys.txt', defaultKeys());
writeListing('views.txt', viewColumns());
writeListing('proto.txt', protoFields());

await inHome(frameworkFiles(), async (home) => {
  writeLists('journal-answers.json', await answersOf(home));
  writeLists('journal-conduct.json', await conductOf(home));
});
await inHome(frameworkFiles(), async (home) => {
  await compact(home);
  write('state/compacted-journal.jsonl', anonymous(read(home.places['journal.jsonl']), home));
  assert.deepEqual(await answersOf(home), release.json('journal-answers.json'));
});
await inHome(['config.yaml'], async (home) => {
  writeLists('contexts.json', { contexts: await home.bare.json('context list') }, home);
});
await inHome(frameworkFiles(), async (home) => {
  const requests = await requestsOfCommand(home, [
    { output: { pid: 1, build: 'other', version: '0' } },
    { output: null },
  ]);
  const [hello, handOver] = requests;
  const replies = await ask(daemonFolder(home), [{ ...hello, params: { ...hello.params, build: 'other' } }, handOver]);
  writeLists('handshake.json', { requests, replies }, home);
});

const jobs = FULL_JOBS.map((job) => (job.upload ? { ...job, upload: ['/home/operator/input.csv'] } : job));
writeLists('task-data.json', { jobs: jobs.map((job) => ({ job, base64: encodeJob(job).toString('base64') })) });
writeLists('frames.json', await conversation());
