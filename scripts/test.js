// Runs the test files whose paths contain any of the arguments, or all of them. `--quick` keeps to the quick tier.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';

/** Quick although they start processes. */
const ALSO_QUICK = /^test\/(smoke|released\/(files|neighbours|types))\./;

/** All that a test file imports, itself or through its helpers in test/. */
function importsOf(file, found = new Set()) {
  for (const [, name] of readFileSync(file, 'utf8').matchAll(/^(?:import|export|\}).* from '(.+)';$/gm)) {
    const path = name.startsWith('.') ? join(dirname(file), name) : name;
    if (found.has(path)) continue;
    found.add(path);
    if (path.startsWith('test/')) importsOf(path, found);
  }
  return found;
}

/** A file is quick if it starts neither a process nor the local cluster, or if it has a property test. */
function isQuick(file) {
  const imports = importsOf(file);
  const startsSomething =
    imports.has('node:child_process') || [...imports].some((path) => path.startsWith('src/local/'));
  return !startsSomething || imports.has('test/support/property.js') || ALSO_QUICK.test(file);
}

const quick = process.argv.includes('--quick');
const wanted = process.argv.slice(2).filter((word) => word !== '--quick');
const files = readdirSync('test', { recursive: true })
  .map((file) => join('test', file))
  .filter((file) => file.endsWith('.test.js') && (wanted.length === 0 || wanted.some((part) => file.includes(part))))
  .filter((file) => !quick || isQuick(file));
if (files.length === 0) {
  console.error(`No ${quick ? 'quick ' : ''}test file matches ${wanted.join(', ')}.`);
  process.exit(2);
}

// Some quick tests mostly wait, and one file more than there are cores fills that time.
const atOnce = Math.min(availableParallelism() + (quick ? 1 : 0), 8);
// Every framework on a real master competes for its offers, so those runs go one file at a time.
const concurrency = process.env.MESOS_TS_TEST_MASTER ? 1 : atOnce;
const options = [
  '--import=tsx',
  '--test',
  '--test-reporter=spec',
  `--test-concurrency=${concurrency}`,
  '--test-timeout=600000',
];
process.exit(spawnSync(process.execPath, [...options, ...files], { stdio: 'inherit' }).status ?? 1);
