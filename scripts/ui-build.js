// How the UI is bundled. Ink's own code goes in as it is published; what is set here shortens the start.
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

export const uiBuild = (options, outdir) => ({
  ...options,
  entryPoints: { ui: 'src/ui/main.tsx' },
  outdir,
  outExtension: { '.js': '.mjs' },
  splitting: true,
  chunkNames: 'ui-[hash]',
  plugins: [lazyStringWidth, onlyUsedInk],
  // Ink loads this only where React's devtools are installed.
  external: ['./devtools.js'],
  // Given a `fetch`, Yoga would load Node's whole HTTP client to read its own inlined WebAssembly.
  define: { ...options.define, fetch: 'undefined' },
  // As literals, these patterns would be parsed with the bundle, used or not.
  supported: { 'regexp-set-notation': false, 'regexp-unicode-property-escapes': false },
});
