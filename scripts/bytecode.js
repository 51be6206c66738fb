// Leaves bytecode beside the bundles that start often, for src/system/code-cache.ts.
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';

export function writeBytecode(dist, bundles) {
  const { cachePath, compile } = createRequire(import.meta.url)(join(dist, 'code-cache.cjs'));
  for (const path of bundles) {
    const source = readFileSync(path);
    // V8 compiles a function at its first call, and takes bytecode only under the flags that it was saved with.
    setFlagsFromString('--no-lazy');
    const script = compile(path, source);
    setFlagsFromString('--lazy');
    writeFileSync(cachePath(path), Buffer.concat([source, script.createCachedData()]));
  }
}
