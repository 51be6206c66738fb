// Writes the library's type declarations into dist/types, keeping only those that its exports lead to.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';

export function writeDeclarations(project) {
  const tsc = join(project, 'node_modules/.bin/tsc');
  execFileSync(tsc, ['--project', 'tsconfig.library.json'], { cwd: project, stdio: 'inherit' });

  const folder = join(project, 'dist/types');
  const reached = new Set(['index.d.ts']);
  for (const file of reached) {
    for (const [, target] of readFileSync(join(folder, file), 'utf8').matchAll(/['"](\.{1,2}\/[^'"]+)\.js['"]/g)) {
      reached.add(join(dirname(file), `${target}.d.ts`));
    }
  }
  for (const file of readdirSync(folder, { recursive: true })) {
    if (file.endsWith('.d.ts') && !reached.has(file)) rmSync(join(folder, file));
  }
}
