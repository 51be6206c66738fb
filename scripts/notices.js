// Collects the licences of the packages that the bundles contain.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export function writeNotices(project, bundledFiles) {
  const folders = new Set(bundledFiles.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const notices = [...folders]
    .toSorted((a, b) => a.localeCompare(b))
    .map((folder) => {
      const read = (name) => readFileSync(join(project, folder, name), 'utf8');
      const { name, version, license } = JSON.parse(read('package.json'));
      const text = readdirSync(join(project, folder)).find((file) => /^licen[cs]e/i.test(file));
      return `${name} ${version} (${license ?? 'see below'})\n\n${text ? read(text).trim() : ''}\n`;
    });
  writeFileSync(join(project, 'dist/third-party-licences.txt'), notices.join(`\n${'-'.repeat(72)}\n\n`));
}
