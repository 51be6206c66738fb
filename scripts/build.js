// Generates the codecs and bundles each program into dist/. `--types` adds the library's declarations.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, transform } from 'esbuild';
import { writeBytecode } from './bytecode.js';
import { generate } from './codegen/index.js';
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

const esm = {
  ...common,
  format: 'esm',
  define: { ...common.define, BUILD_FOLDER: 'import.meta.dirname' },
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
};

/** commander loads child_process for subcommands that are programs of their own. We have none, and it slows every start. */
const withoutCommandersSpawn = {
  name: 'without-commanders-spawn',
  setup(bundler) {
    const unused = { path: 'unused', namespace: 'unused' };
    bundler.onResolve({ filter: /^node:child_process$/ }, ({ importer }) =>
      importer.includes('/commander/') ? unused : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'unused' }, () => ({ contents: '' }));
  },
};

/**
 * CommonJS starts faster than ES modules, and chunks let a command load only what it uses.
 * esbuild splits only ES modules, so each chunk is converted afterwards.
 */
async function buildSplitPrograms(entryPoints, plugins = []) {
  const result = await build({
    ...common,
    define: { ...common.define, BUILD_FOLDER: '__dirname' },
    entryPoints,
    format: 'esm',
    splitting: true,
    outdir: dist,
    outExtension: { '.js': '.cjs' },
    write: false,
    plugins,
  });
  for (const file of result.outputFiles) {
    const { code } = await transform(file.text, {
      format: 'cjs',
      supported: { 'dynamic-import': false },
      minifyWhitespace: true,
    });
    writeFileSync(file.path, code);
  }
  return result;
}

generate(project);
rmSync(dist, { recursive: true, force: true });
mkdirSync(dist);

const results = await Promise.all([
  buildSplitPrograms({ cli: 'src/commands/main.ts' }, [withoutCommandersSpawn, oneStartupChunk(project)]),
  buildSplitPrograms({ daemon: 'src/daemon/main.ts', local: 'src/local/main.ts' }),
  build(uiBuild(common, dist)),
  // One file each: agents fetch the first, and the second loads the others.
  build({
    ...common,
    define: { ...common.define, BUILD_FOLDER: '__dirname' },
    entryPoints: { executor: 'src/executor/main.ts', 'code-cache': 'src/system/code-cache.ts' },
    outdir: dist,
    outExtension: { '.js': '.cjs' },
  }),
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
const commandLine = results[0].outputFiles.map((file) => file.path);
writeBytecode(dist, commandLine, [join(dist, 'ui.cjs')]);
writeNotices(
  project,
  results.flatMap((result) => Object.keys(result.metafile.inputs)),
);

if (process.argv.includes('--types')) writeDeclarations(project);
writeFileSync(join(project, STAMP), hash);
