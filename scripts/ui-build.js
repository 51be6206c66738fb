// How the UI is bundled. Ink's own code goes in as it is published; what is set here shortens the start.
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const WIDTH = fileURLToPath(new URL('../src/ui/draw/width.ts', import.meta.url));

/** Everything measures text through that module, which loads the real package only for text that needs it. */
const lazyStringWidth = {
  name: 'lazy-string-width',
  setup: (build) =>
    build.onResolve({ filter: /^string-width$/ }, ({ importer }) => (importer === WIDTH ? null : { path: WIDTH })),
};

/** Ink says that all of its modules have side effects, which would bring in those that the UI never calls. */
const onlyUsedInk = {
  name: 'only-used-ink',
  setup: (build) =>
    build.onResolve({ filter: /^\.\// }, ({ importer, path, resolveDir }) =>
      importer.endsWith(join('ink', 'build', 'index.js')) ? { path: join(resolveDir, path), sideEffects: false } : null,
    ),
};

/** An `import` cannot stand in a function, and a `require` can. */
const requireBuiltins = {
  name: 'require-builtins',
  setup(build) {
    build.onResolve({ filter: /^[\w:/]+$/ }, ({ path, kind }) =>
      kind === 'import-statement' && isBuiltin(path) ? { path, namespace: 'builtin' } : null,
    );
    build.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents: `module.exports = require('${path}');`,
    }));
  },
};

/**
 * Only a script can be loaded from bytecode, but Ink awaits at the top level, which only an ES module may.
 * So the module becomes the body of an async function, and the script exports a promise of the UI.
 */
export const uiBuild = (options, outdir) => ({
  ...options,
  stdin: {
    contents: "import { runUi } from './main.js'; loadedUi = { runUi };",
    resolveDir: join(outdir, '../src/ui'),
  },
  format: 'esm',
  banner: { js: "'use strict';let loadedUi;module.exports=(async()=>{" },
  footer: { js: 'return loadedUi})();' },
  outfile: join(outdir, 'ui.cjs'),
  plugins: [lazyStringWidth, onlyUsedInk, requireBuiltins],
  // Ink loads this only where React's devtools are installed.
  external: ['./devtools.js'],
  // Given a `fetch`, Yoga would load Node's whole HTTP client to read its own inlined WebAssembly.
  define: { ...options.define, fetch: 'undefined', BUILD_FOLDER: '__dirname', 'import.meta': '{}' },
});
