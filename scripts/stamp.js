// Tells whether dist/ was built from the sources as they are now.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

export const STAMP = 'dist/build-id';

const GENERATED = /^src\/generated\/(?!runtime)/;

export function sourceHash(project) {
  const within = (folder) => readdirSync(join(project, folder), { recursive: true }).map((file) => join(folder, file));
  const examples = within('examples').filter((file) => file.endsWith('.ts'));
  const files = ['package.json', ...['src', 'proto', 'scripts'].flatMap(within), ...examples]
    .filter((file) => !GENERATED.test(file) && statSync(join(project, file)).isFile())
    .toSorted();
  const hash = createHash('sha256');
  for (const file of files) hash.update(file).update(readFileSync(join(project, file)));
  return hash.digest('hex').slice(0, 16);
}
