// The benchmark. docs/performance.md says what each row measures.
import { availableParallelism, cpus, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { HEADING, markdown } from './figures.js';
import { commands, memory, operator, placement } from './rows/daemon.js';
import { filter, heap, idle, keys, screen } from './rows/ui.js';
import { decode, message, updates } from './rows/wire.js';
import { closeScenes } from './scene.js';

const ROWS = { decode, updates, commands, screen, keys, filter, placement, memory, heap, idle, operator, message };

const USAGE = `Usage: npm run bench -- [ROW…] [--scale FRACTION] [--runs N] [--json]
The rows are ${Object.keys(ROWS).join(', ')}.`;

function readArguments() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      scale: { type: 'string', default: '1' },
      runs: { type: 'string', default: '3' },
      json: { type: 'boolean' },
    },
  });
  const [scale, runs] = [Number(values.scale), Number(values.runs)];
  const unknown = positionals.find((name) => !Object.hasOwn(ROWS, name));
  if (unknown) throw new Error(`There is no row '${unknown}'.`);
  if (!(scale >= 0.001 && scale <= 1)) throw new Error('--scale is a number from 0.001 to 1.');
  if (!(Number.isInteger(runs) && runs > 0)) throw new Error('--runs is a whole number above 0.');
  if (process.platform !== 'linux') throw new Error("The benchmark reads Linux's /proc.");
  return { names: positionals.length > 0 ? positionals : Object.keys(ROWS), scale, runs, json: values.json };
}

function sizeAt(scale, runs) {
  const scaled = (full, least = 1) => Math.max(least, Math.round(full * scale));
  return {
    runs,
    agents: scaled(35_000),
    tasks: scaled(100_000),
    events: scaled(1_000_000),
    megabytes: scaled(256),
    perSecond: scaled(5000, 200),
    starts: runs * scaled(15),
    keys: scaled(100, 5),
    restMs: scaled(10_000, 100),
  };
}

let options;
try {
  options = readArguments();
} catch (error) {
  console.error(`${error.message}\n${USAGE}`);
  process.exit(2);
}
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => closeScenes().finally(() => process.exit(130)));

const { names, scale, runs, json } = options;
const machine = `${availableParallelism()} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
if (!json) console.log(`Node ${process.version} on ${machine}. Medians, with the least and the most.\n\n${HEADING}`);
for (const row of names) {
  for (const line of await ROWS[row](sizeAt(scale, runs))) {
    console.log(json ? JSON.stringify({ row, ...line }) : markdown(line));
  }
}
