// Writes the code that nobody edits: src/generated/ from proto/, and the examples' JavaScript from their TypeScript.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Field, Root } from 'protobufjs';
import { emitCodecs } from './codecs.js';
import { compileExamples } from './examples.js';
import { descendants, isEnum, isMessage, loadSchema, scalarKind, shortName } from './schema.js';
import { emitMesosTypes, emitTypes } from './types.js';

const LABELS = ['map', 'repeated', 'required'] as const;

const describe = (field: Field): [type: string, label: string] => [
  field.resolvedType ? shortName(field.resolvedType) : scalarKind(field),
  LABELS.find((label) => field[label]) ?? 'optional',
];

/** The table that JSON is checked against. It is a string, because JSON.parse beats a literal of this size. */
function emitTable(root: Root): string {
  const table: Record<'messages' | 'enums', Record<string, unknown>> = { messages: {}, enums: {} };
  for (const node of descendants(root)) {
    if (isEnum(node)) table.enums[shortName(node)] = Object.keys(node.values);
    if (!isMessage(node)) continue;
    table.messages[shortName(node)] = Object.fromEntries(node.fieldsArray.map((f) => [f.name, describe(f)]));
  }
  return `export const schemaJson: string = ${JSON.stringify(JSON.stringify(table))};`;
}

export function generate(project: string): void {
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
  compileExamples(join(project, 'examples'));
}
