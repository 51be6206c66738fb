// Writes src/generated/ from proto/.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { emitCodecs } from './codecs.js';
import { descendants, isEnum, isMessage, loadSchema, scalarKind, shortName } from './schema.js';
import { emitMesosTypes, emitTypes } from './types.js';

/** The table that JSON is checked against. It is a string, because JSON.parse beats a literal of this size. */
function emitTable(root) {
  const table = { messages: {}, enums: {} };
  for (const node of descendants(root)) {
    if (isEnum(node)) table.enums[shortName(node)] = Object.keys(node.values);
    if (!isMessage(node)) continue;
    const describe = (field) => [
      field.resolvedType ? shortName(field.resolvedType) : scalarKind(field),
      ['map', 'repeated', 'required'].find((label) => field[label]) ?? 'optional',
    ];
    table.messages[shortName(node)] = Object.fromEntries(node.fieldsArray.map((f) => [f.name, describe(f)]));
  }
  return `export const schemaJson: string = ${JSON.stringify(JSON.stringify(table))};`;
}

export function generate(project) {
  const root = loadSchema(join(project, 'proto'));
  const folder = join(project, 'src/generated');
  mkdirSync(folder, { recursive: true });
  const files = {
    'types.ts': emitTypes(root),
    'mesos-types.ts': emitMesosTypes(root),
    'codecs.ts': emitCodecs(root),
    'schema.ts': emitTable(root),
  };
  for (const [name, text] of Object.entries(files)) {
    writeFileSync(join(folder, name), `// Generated from proto/ by scripts/codegen. Do not edit.\n${text}\n`);
  }
}
