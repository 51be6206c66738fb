import { join } from 'node:path';

/**
 * Keeps all that every command loads in one file, which starts much faster than thirty small ones.
 * esbuild groups modules by the `import()`s that reach them, so each `import()` is made to reach all of these.
 */
export function oneStartupChunk(project) {
  const startup = ['core/program.ts', 'registry.ts']
    .map((file) => `import ${JSON.stringify(join(project, 'src/commands', file))};`)
    .join('');
  return {
    name: 'one-startup-chunk',
    setup(bundler) {
      bundler.onResolve({ filter: /^\.\.?\// }, ({ kind, path, resolveDir }) => {
        if (kind !== 'dynamic-import' || !resolveDir.startsWith(join(project, 'src'))) return undefined;
        return { namespace: 'late', path: join(resolveDir, path).slice(project.length) };
      });
      bundler.onLoad({ filter: /./, namespace: 'late' }, ({ path }) => ({
        contents: `${startup} export * from ${JSON.stringify(join(project, path))};`,
        resolveDir: project,
      }));
    },
  };
}
