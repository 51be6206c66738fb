// Generates the codecs and bundles each program into dist/. `--types` adds the library's declarations.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, transform } from 'esbuild';
import { tsImport } from 'tsx/esm/api';
import { writeBytecode } from './bytecode.js';
import { writeDeclarations } from './declarations.js';
import { writeNotices } from './notices.js';
import { oneStartupChunk } from './startup-chunk.js';
import { STAMP, sourceHash } from './stamp.js';
import { uiBuild } from './ui-build.js';

const project = fileURLToPath(new URL('..', import.meta.url));
const dist = join(project, 'dist');
const manifest = JSON.parse(readFileSync(join(project, 'package.json'), 'utf8'));
const hash = sourceHash(project);

const common = {
  absWorkingDir: project,
  bundle: true,
  platform: 'node',
  target: 'node20',
  metafile: true,
  minifySyntax: true,
  minifyWhitespace: true,
  legalComments: 'none',
  logLevel: 'warning',
  define: {
    // React's development build leaks on every frame.
    'process.env.NODE_ENV': '"production"',
    BUILD_VERSION: JSON.stringify(manifest.version),
    BUILD_ID: JSON.stringify(hash),
  },
};

const commonJs = {
  ...common,
  define: { ...common.define, BUILD_FOLDER: '__dirname' },
  outdir: dist,
  outExtension: { '.js': '.cjs' },
};

const esm = {
  ...common,
  format: 'esm',
  define: { ...common.define, BUILD_FOLDER: 'import.meta.dirname' },
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
};

const mapComment = (map) =>
  `\n//# sourceMappingURL=data:application/json;base64,${Buffer.from(map).toString('base64')}`;

/**
 * CommonJS starts faster than ES modules, and chunks let a command load only what it uses.
 * esbuild splits only ES modules, so each chunk is converted afterwards.
 */
async function buildPrograms(options) {
  const result = await build({ ...commonJs, format: 'esm', splitting: true, write: false, ...options });
  const texts = new Map(result.outputFiles.map(({ path, text }) => [path, text]));
  const chunks = [...texts.keys()].filter((path) => path.endsWith('.cjs'));
  for (const path of chunks) {
    const firstMap = texts.get(`${path}.map`);
    const { code, map } = await transform(texts.get(path) + (firstMap ? mapComment(firstMap) : ''), {
      format: 'cjs',
      supported: { 'dynamic-import': false },
      minifyWhitespace: true,
      sourcemap: options.sourcemap,
      sourcesContent: false,
    });
    writeFileSync(path, code);
    // A daemon that outlives an upgrade must not find the map of another build.
    if (map) writeFileSync(`${path}.${hash}.map`, map);
  }
  return { ...result, chunks };
}

const { generate } = await tsImport('./codegen/index.ts', import.meta.url);
generate(project);
rmSync(dist, { recursive: true, force: true });
mkdirSync(dist);

const results = await Promise.all([
  buildPrograms({ entryPoints: { cli: 'src/commands/main.ts' }, plugins: [oneStartupChunk(project)] }),
  buildPrograms({
    entryPoints: { daemon: 'src/daemon/main.ts', foreground: 'src/daemon/foreground.ts', local: 'src/local/main.ts' },
    sourcemap: 'external',
    // A call into another chunk goes through a getter, which takes up to a tenth of a busy daemon's time.
    splitting: false,
  }),
  build(uiBuild(common, dist)),
  // One file each: agents fetch the first, and the second loads the others.
  build({ ...commonJs, entryPoints: { executor: 'src/executor/main.ts', 'code-cache': 'src/system/code-cache.ts' } }),
  build({
    ...esm,
    entryPoints: { index: 'src/index.ts' },
    outdir: dist,
    splitting: true,
    minifyWhitespace: false,
    minifySyntax: false,
    external: Object.keys(manifest.dependencies),
  }),
]);
writeBytecode(dist, [...results[0].chunks, join(dist, 'ui.cjs')]);
writeNotices(
  project,
  results.flatMap((result) => Object.keys(result.metafile.inputs)),
);

if (process.argv.includes('--types')) writeDeclarations(project);
writeFileSync(join(project, STAMP), hash);
