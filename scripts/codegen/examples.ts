// Node 20 cannot run TypeScript, and no Node runs it inside node_modules. So each example gets JavaScript beside it.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { transformSync } from 'esbuild';

export function compileExamples(folder: string): void {
  for (const file of readdirSync(folder, { recursive: true, encoding: 'utf8' })) {
    if (!file.endsWith('.ts')) continue;
    const { code } = transformSync(readFileSync(join(folder, file), 'utf8'), {
      loader: 'ts',
      target: 'node20',
      sourcefile: file,
      banner: `// Compiled from ${basename(file)}, which is the one to read and to edit.`,
    });
    writeFileSync(join(folder, file.replace(/ts$/, 'js')), code);
  }
}
