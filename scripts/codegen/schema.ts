// Loads proto/ with protobufjs, and names its parts for the emitters beside this file.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import protobuf, { type Enum, type Field, type ReflectionObject, type Root, type Type } from 'protobufjs';

export function loadSchema(folder: string): Root {
  const root = new protobuf.Root();
  root.resolvePath = (_importer, target) => join(folder, target);
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.proto'));
  root.loadSync(files.toSorted(), { keepCase: true }).resolveAll();
  return root;
}

export const isEnum = (node: unknown): node is Enum => node instanceof protobuf.Enum;
export const isMessage = (node: unknown): node is Type => node instanceof protobuf.Type;

export const children = (node: ReflectionObject | null): ReflectionObject[] =>
  node instanceof protobuf.Namespace ? node.nestedArray : [];

export function* descendants(node: ReflectionObject): Generator<ReflectionObject> {
  for (const child of children(node)) {
    yield child;
    yield* descendants(child);
  }
}

/** `scheduler.Call.Kill` for `.mesos.v1.scheduler.Call.Kill`. */
export const shortName = (node: ReflectionObject): string =>
  node.fullName.replace(/^\.(mesos\.v1\.|google\.protobuf\.)?/, '');

export const identifier = (node: ReflectionObject): string => shortName(node).replaceAll('.', '_');

/** Nanoseconds pass 2^53, so they are bigints. Every other 64-bit field (ports, sizes, offsets) fits a number. */
export function scalarKind(field: Field): string {
  if (field.type === 'int64' && field.name === 'nanoseconds') return 'bigint';
  return field.type;
}
