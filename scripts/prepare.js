// npm runs this to make the package, also in a fresh clone where it has not installed the tools that build it.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';

const project = join(import.meta.dirname, '..');
// Standard output belongs to `npm pack`.
const run = (program, ...args) => execFileSync(program, args, { cwd: project, stdio: ['ignore', 2, 2] });

if (!existsSync(join(project, 'node_modules/esbuild'))) {
  // Here npm would link the global command to its own temporary clone, and then remove that.
  if (process.env.npm_config_global === 'true' && project.includes('git-clone')) {
    console.error(
      "npm cannot install this globally from git. Run 'npm pack GIT-URL', then 'npm install -g ./mesos-ts-*.tgz'.",
    );
    process.exit(1);
  }
  // The outer npm's options reach this one through the environment.
  const here = ['--global=false', '--dry-run=false', `--prefix=${project}`];
  run('npm', 'ci', ...here, '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund');
}
run(process.execPath, 'scripts/build.js', '--types');
