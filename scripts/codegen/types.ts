// Emits a TypeScript type for every message and enum, in the shape of Mesos's own JSON.
import type { Field, ReflectionObject, Root } from 'protobufjs';
import { children, isEnum, isMessage, scalarKind, shortName } from './schema.js';

const SCALARS: Record<string, string> = { string: 'string', bool: 'boolean', bytes: 'Uint8Array', bigint: 'bigint' };

function fieldType(field: Field): string {
  // Through the module's own name, because a nested type may hide an outer one of the same name.
  const one = field.resolvedType ? `self.${shortName(field.resolvedType)}` : (SCALARS[scalarKind(field)] ?? 'number');
  if (field.map) return `Record<string, ${one}>`;
  return field.repeated ? `${one}[]` : one;
}

function declare(node: ReflectionObject): string[] {
  if (isEnum(node)) {
    const names = Object.keys(node.values).map((name) => `'${name}'`);
    return [`export type ${node.name} = ${names.join(' | ')};`];
  }
  const lines: string[] = [];
  if (isMessage(node)) {
    const fields = node.fieldsArray.map((field) => `  ${field.name}${field.required ? '' : '?'}: ${fieldType(field)};`);
    lines.push(`export interface ${node.name} {`, ...fields, '}');
  }
  const nested = children(node).flatMap(declare);
  if (nested.length > 0) lines.push(`export namespace ${node.name} {`, ...nested.map((line) => `  ${line}`), '}');
  return lines;
}

export function emitTypes(root: Root): string {
  const ours = root.nestedArray.filter((node) => node.name !== 'mesos' && node.name !== 'google');
  const nodes = [...children(root.lookup('mesos.v1')), root.lookupType('google.protobuf.Duration'), ...ours];
  return ["import type * as self from './types.js';", ...nodes.flatMap(declare)].join('\n');
}

/** What the library exports: Mesos's own types, without those of our formats. */
export function emitMesosTypes(root: Root): string {
  const names = children(root.lookup('mesos.v1')).map((node) => node.name);
  return `export type { Duration, ${names.join(', ')} } from './types.js';`;
}
