// The benchmark. docs/performance.md says what each row measures.
import { existsSync, mkdirSync } from 'node:fs';
import { availableParallelism, cpus, totalmem } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { messageOf } from '../src/util/errors.js';
import { HEADING, markdown } from './figures.js';
import { buildIn, commitOf, THIS_CLONE, type Build, type Plan, type Row } from './plan.js';
import { timed } from './processes.js';
import { decode } from './rows/decode.js';
import { idle, offers } from './rows/idle.js';
import { keys, views } from './rows/keys.js';
import { placement, updates } from './rows/launch.js';
import { heap, memory } from './rows/memory.js';
import { message } from './rows/message.js';
import { million, operator } from './rows/operator.js';
import { run } from './rows/run.js';
import { commands, lists, screen } from './rows/starts.js';
import { why } from './rows/why.js';
import { closeScenes } from './scene.js';
import { VIEW_NAMES } from './views.js';

const ROWS: Record<string, Row> = {
  decode,
  placement,
  updates,
  memory,
  heap,
  operator,
  million,
  message,
  run,
  commands,
  screen,
  lists,
  idle,
  offers,
  why,
  keys,
  views,
};

const USAGE = `Usage: npm run bench -- [ROW…] [--scale FRACTION] [--runs N] [--against CLONE] [--build CLONE]
                        [--view NAME]… [--profile FOLDER] [--json]
The rows are ${Object.keys(ROWS).join(', ')}.
The views are ${VIEW_NAMES.join(', ')}.`;

function checkedBuild(folder: string): Build {
  if (!existsSync(join(folder, 'dist/cli.cjs'))) throw new Error(`${folder} is not a clone that has been built.`);
  return buildIn(folder);
}

function readArguments(): { plan: Plan; json: boolean } {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      scale: { type: 'string', default: '1' },
      runs: { type: 'string', default: '3' },
      build: { type: 'string', default: THIS_CLONE },
      against: { type: 'string' },
      view: { type: 'string', multiple: true, default: VIEW_NAMES },
      profile: { type: 'string' },
      json: { type: 'boolean', default: false },
    },
  });
  const [scale, runs] = [Number(values.scale), Number(values.runs)];
  const unknown = positionals.find((name) => !Object.hasOwn(ROWS, name));
  if (unknown) throw new Error(`There is no row '${unknown}'.`);
  const unknownView = values.view.find((name) => !VIEW_NAMES.includes(name));
  if (unknownView) throw new Error(`There is no view '${unknownView}'.`);
  if (!(scale >= 0.001 && scale <= 1)) throw new Error('--scale is a number from 0.001 to 1.');
  if (!(Number.isInteger(runs) && runs > 0)) throw new Error('--runs is a whole number above 0.');
  if (process.platform !== 'linux') throw new Error("The benchmark reads Linux's /proc.");
  const scaled = (full: number, least = 1): number => Math.max(least, Math.round(full * scale));
  const plan = {
    rows: positionals.length > 0 ? positionals : Object.keys(ROWS),
    views: values.view,
    build: checkedBuild(values.build),
    against: values.against === undefined ? undefined : checkedBuild(values.against),
    profiles: values.profile && resolve(values.profile),
    scale,
    runs,
    scaled,
    lasting: (full: number, tiny: number) => (scale < 0.01 ? tiny : full),
    agents: scaled(35_000),
    tasks: scaled(100_000),
    perSecond: scaled(5000, 200),
  };
  if (plan.profiles) mkdirSync(plan.profiles, { recursive: true });
  return { plan, json: values.json };
}

function readOrExit(): ReturnType<typeof readArguments> {
  try {
    return readArguments();
  } catch (error) {
    console.error(`${messageOf(error)}\n${USAGE}`);
    return process.exit(2);
  }
}

const { plan, json } = readOrExit();
for (const signal of ['SIGINT', 'SIGTERM'])
  process.once(signal, () => void closeScenes().finally(() => process.exit(130)));

const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
if (!json)
  console.log(
    `${commitOf(plan.build)}, with Node ${process.version} on ${machine}. Medians, with the least and the most.\n\n${HEADING}`,
  );
for (const [row, measure] of Object.entries(ROWS).filter(([name]) => plan.rows.includes(name))) {
  try {
    const ms = await timed(async () => {
      for (const line of await measure(plan)) console.log(json ? JSON.stringify({ row, ...line }) : markdown(line));
    });
    console.error(`${row} took ${Math.round(ms / 1000)} s.`);
  } catch (error) {
    // The other rows are still worth having.
    console.error(`${row} failed:`, error);
    process.exitCode = 1;
  }
}
await closeScenes();
console.error(`All took ${(performance.now() / 60_000).toFixed(1)} minutes.`);
