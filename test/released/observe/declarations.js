// The library's declarations, and a copy of them in one file that holds only what its exports lead to.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { PROJECT } from '../support/releases.js';

/** Gives the compiler's complaints. */
export async function tsc(...args) {
  const compiling = promisify(execFile)(join(PROJECT, 'node_modules/.bin/tsc'), args, { cwd: PROJECT });
  return compiling.then(
    () => '',
    (error) => error.stdout || error.message,
  );
}

export async function emitDeclarations(folder) {
  const complaints = await tsc('--project', 'tsconfig.library.json', '--removeComments', '--outDir', folder);
  if (complaints) throw new Error(complaints);
}

const DECLARATION = /^(?:export )?(?:declare )?(?:abstract )?(?:class|interface|type|function|const) (\w+)/;
const namesIn = (list) => list.split(',').flatMap((name) => /(\w+)\s*$/.exec(name)?.[1] ?? []);

export function flattenDeclarations(folder) {
  const read = (file) => readFileSync(join(folder, file), 'utf8');
  const linked = (file, path) => join(dirname(file), path.replace(/\.js$/, '.d.ts'));
  const isGenerated = (file) => file.includes('generated/');
  const statementsOf = (file) => read(file).split(/\n(?=[a-z])/);

  const files = new Set(['index.d.ts']);
  for (const file of files) {
    for (const [, path] of read(file).matchAll(/['"](\.\.?\/[^'"]+)['"]/g)) {
      if (!isGenerated(linked(file, path))) files.add(linked(file, path));
    }
  }
  const declared = new Map();
  for (const statement of [...files].flatMap(statementsOf)) {
    const [, name] = DECLARATION.exec(statement) ?? [];
    // A private member would make a class unlike any other, and a protected one is ours.
    if (name)
      declared.set(name, [...(declared.get(name) ?? []), statement.replaceAll(/^ +(private|protected) .*\n/gm, '')]);
  }

  const [exported, mesosTypes] = [[], []];
  for (const [, list, path] of read('index.d.ts').matchAll(/^export (?:type )?(?:\*|\{(.*)\}) from '(.*)'/gm)) {
    const file = linked('index.d.ts', path);
    if (list) exported.push(...namesIn(list));
    else if (isGenerated(file)) mesosTypes.push(...namesIn(/\{(.*)\}/.exec(read(file))[1]));
    else
      exported.push(
        ...statementsOf(file).flatMap(
          (statement) => (statement.startsWith('export') && DECLARATION.exec(statement)?.[1]) || [],
        ),
      );
  }

  const needed = new Set(exported);
  const parts = [];
  for (const name of needed) {
    if (declared.get(name)?.length !== 1) throw new Error(`${name} is not declared exactly once.`);
    const statement = declared.get(name)[0].trimEnd();
    for (const word of statement.match(/\b[A-Z]\w+/g) ?? []) if (declared.has(word)) needed.add(word);
    parts.push(exported.includes(name) ? statement : statement.replace(/^export /, ''));
  }
  const body = parts.join('\n');
  const used = mesosTypes.filter((name) => !needed.has(name) && new RegExp(`\\b${name}\\b`).test(body));
  return `import type { ${used.join(', ')} } from 'mesos-ts';\nexport type { ${mesosTypes.join(', ')} } from 'mesos-ts';\n${body}\n`;
}
