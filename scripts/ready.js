// Installs and builds whatever is missing or out of date, so that any npm script can be a clone's first command.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { STAMP, sourceHash } from './stamp.js';

const project = fileURLToPath(new URL('..', import.meta.url));
const at = (file) => join(project, file);

function step(doing, program, args) {
  console.error(`${doing}…`);
  // Standard output belongs to the command that follows.
  const { status } = spawnSync(program, args, { cwd: project, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

const installed = at('node_modules/.package-lock.json');
const outdated = () => statSync(installed).mtimeMs + 1000 < statSync(at('package-lock.json')).mtimeMs;
if (!existsSync(installed) || outdated() || !existsSync(at('node_modules/esbuild'))) {
  step('Installing dependencies', 'npm', [
    'ci',
    '--include=dev',
    '--ignore-scripts',
    '--no-audit',
    '--no-fund',
    '--loglevel=error',
  ]);
}
const isCurrent = () => existsSync(at(STAMP)) && readFileSync(at(STAMP), 'utf8') === sourceHash(project);
// The bytecode in dist/ suits only the Node that made it.
const isForThisNode = () =>
  existsSync(createRequire(import.meta.url)('../dist/code-cache.cjs').cachePath(at('dist/cli.cjs')));
if (!isCurrent() || !isForThisNode()) {
  step('Building', process.execPath, ['scripts/build.js']);
}
