// Loads the command line's bundles from bytecode that the build has left, because compiling them is most of a start.
// Bytecode suits one build of Node only. Under any other, the bundles are compiled as usual.
import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Script } from 'node:vm';

type Bundle = (exports: unknown, require: (name: string) => unknown, module: object, folder: string) => void;

const loaded = new Map<string, { exports: unknown }>();

/** It holds a copy of the source and then the bytecode, because V8 itself compares only the source's length. */
export const cachePath = (path: string): string => `${path}.${process.version}-${process.platform}-${process.arch}`;

export const compile = (path: string, source: Buffer, cachedData?: Buffer): Script =>
  new Script(`(function(exports,require,module,__dirname){${source.toString()}\n})`, { filename: path, cachedData });

export function readBytecode(path: string, source: Buffer): Buffer | undefined {
  try {
    const cache = readFileSync(cachePath(path));
    return source.equals(cache.subarray(0, source.length)) ? cache.subarray(source.length) : undefined;
  } catch {
    return undefined;
  }
}

/** As `require`, for bundles that need nothing but one another and Node's own modules. */
export function loadBundle(...parts: string[]): unknown {
  const path = join(...parts);
  let module = loaded.get(path);
  if (!module) {
    loaded.set(path, (module = { exports: {} }));
    const [folder, source] = [dirname(path), readFileSync(path)];
    const load = (name: string): unknown => (name.endsWith('.cjs') ? loadBundle(resolve(folder, name)) : require(name));
    const run = compile(path, source, readBytecode(path, source)).runInThisContext() as Bundle;
    run(module.exports, load, module, folder);
  }
  return module.exports;
}
