// Emits a reader and a writer for every message, on protobufjs's Reader and Writer.
// They go straight to and from plain objects, which saves the second pass that `toObject` costs.
import protobuf, { type Enum, type Field, type Root, type Type } from 'protobufjs';
import { SHARED_STRINGS, SHARED_TYPES, UNREAD_FIELDS } from './lean.js';
import { descendants, identifier, isEnum, isMessage, scalarKind, shortName } from './schema.js';

const LENGTH_DELIMITED = 2;
const WIRE_TYPES: Record<string, number> = protobuf.types.basic;
/** The scalars that have a reader of ours in place of protobufjs's. */
const OWN_READERS: Record<string, string> = {
  bigint: 'readBigint',
  int64: 'readInt64',
  uint64: 'readUint64',
  string: 'readString',
};

const wireType = (field: Field): number =>
  isEnum(field.resolvedType) ? 0 : (WIRE_TYPES[field.type] ?? LENGTH_DELIMITED);
const tag = (field: Field): number => (field.id << 3) | (field.map ? LENGTH_DELIMITED : wireType(field));

function readValue(field: Field): string {
  if (isEnum(field.resolvedType)) return `wire.readEnum(r, ${identifier(field.resolvedType)}_names)`;
  if (SHARED_STRINGS.has(shortName(field))) return 'wire.readSharedString(r, end)';
  if (field.resolvedType) {
    const read = `read_${identifier(field.resolvedType)}`;
    return SHARED_TYPES.has(shortName(field.resolvedType))
      ? `wire.readShared(r, end, ${read})`
      : `${read}(r, wire.nestedEnd(r, end))`;
  }
  const kind = scalarKind(field);
  const special = OWN_READERS[kind];
  return special ? `wire.${special}(r)` : `r.${kind}()`;
}

function writeValue(field: Field, value: string, fieldTag: number): string {
  const writer = `w.uint32(${fieldTag})`;
  if (isEnum(field.resolvedType)) {
    return `${writer}.int32(wire.enumNumber(${identifier(field.resolvedType)}_names, ${value}));`;
  }
  if (field.resolvedType) return `write_${identifier(field.resolvedType)}(${value}, ${writer}.fork()); w.ldelim();`;
  if (scalarKind(field) === 'bigint') return `${writer}.int64(wire.longBits(${value}));`;
  return `${writer}.${field.type}(${value});`;
}

function readField(field: Field): string {
  const target = `m.${field.name}`;
  if (field.map) {
    const parameter = isMessage(field.resolvedType) ? 'end' : '';
    return `wire.readEntry(r, end, (${target} ??= {}), (${parameter}) => ${readValue(field)});`;
  }
  if (!field.repeated) return `${target} = ${readValue(field)};`;
  // A literal has room for one element; an array that is pushed to reserves seventeen.
  return `{ const v = ${readValue(field)}; if (${target}) ${target}.push(v); else ${target} = [v]; }`;
}

const readCase = (field: Field): string =>
  UNREAD_FIELDS.has(shortName(field))
    ? `if (r.lean) r.skipType(${wireType(field)}); else ${readField(field)}`
    : readField(field);

function writeField(field: Field): string {
  const source = `m.${field.name}`;
  if (field.map) {
    const value = writeValue(field, 'v', 16 | wireType(field));
    const entry = `w.uint32(${tag(field)}).fork().uint32(10).string(k); ${value} w.ldelim();`;
    return `if (${source}) for (const [k, v] of Object.entries(${source})) { ${entry} }`;
  }
  if (field.repeated) return `if (${source}) for (const v of ${source}) { ${writeValue(field, 'v', tag(field))} }`;
  return `if (${source} !== undefined) { ${writeValue(field, source, tag(field))} }`;
}

function emitMessage(type: Type): string {
  const [id, name] = [identifier(type), shortName(type)];
  const fields = type.fieldsArray;
  const checks = fields
    .filter((field) => field.required)
    .map((field) => `  if (m.${field.name} === undefined) throw wire.missing('${name}.${field.name}');`);
  return `
const Empty_${id} = /* @__PURE__ */ wire.emptyMessage<t.${name}>();
export function read_${id}(r: wire.Reader, end: number): t.${name} {
  const m = new Empty_${id}();
  while (r.pos < end) {
    const tag = r.uint32();
    switch (tag) {
${fields.map((field) => `      case ${tag(field)}: ${readCase(field)} break;`).join('\n')}
      default: r.skipType(tag & 7);
    }
  }
  if (r.pos !== end) throw wire.overrun();
${checks.join('\n')}
  return m as t.${name};
}
export function write_${id}(${fields.length > 0 ? 'm' : '_m'}: t.${name}, ${fields.length > 0 ? 'w' : '_w'}: wire.Writer): void {
${fields.map((field) => `  ${writeField(field)}`).join('\n')}
}
export const ${id} = /* @__PURE__ */ wire.messageType('${name}', read_${id}, write_${id});`;
}

function emitEnum(node: Enum): string {
  const names = Object.entries(node.values).map(([name, number]) => `${number}: '${name}'`);
  return `export const ${identifier(node)}_names: Record<number, t.${shortName(node)}> = { ${names.join(', ')} };`;
}

export function emitCodecs(root: Root): string {
  const nodes = [...descendants(root)];
  return [
    "import * as wire from './runtime.js';",
    "import type * as t from './types.js';",
    ...nodes.filter(isEnum).map(emitEnum),
    ...nodes.filter(isMessage).map(emitMessage),
  ].join('\n');
}
