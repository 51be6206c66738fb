// npm run chaos -- [--seeds 20] [--first 1] [--parallel 4] [--events]
import { parseArgs } from 'node:util';
import { runSeed } from './scenario.js';

const number = (fallback) => ({ type: 'string', default: String(fallback) });
const { values } = parseArgs({
  options: { seeds: number(20), first: number(1), parallel: number(4), events: { type: 'boolean' } },
});
const seeds = Array.from({ length: Number(values.seeds) }, (_, index) => Number(values.first) + index).values();
let [passed, failed] = [0, 0];

async function work() {
  for (const seed of seeds) {
    try {
      console.log(`seed ${seed}: ${(await runSeed(seed)).join(', ')}`);
      passed++;
    } catch (error) {
      console.log(
        `${error.message}\n${error.cause?.message}\n${values.events ? error.events : '--events shows what the daemon saw.'}`,
      );
      failed++;
    }
  }
}

await Promise.all(Array.from({ length: Number(values.parallel) }, work));
console.log(`chaos: ${passed} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;
