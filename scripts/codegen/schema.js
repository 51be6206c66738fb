// Loads proto/ with protobufjs, and names its parts for the emitters beside this file.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import protobuf from 'protobufjs';

export function loadSchema(folder) {
  const root = new protobuf.Root();
  root.resolvePath = (_importer, target) => join(folder, target);
  const files = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith('.proto'));
  root.loadSync(files.toSorted(), { keepCase: true }).resolveAll();
  return root;
}

export const isEnum = (node) => node instanceof protobuf.Enum;
export const isMessage = (node) => node instanceof protobuf.Type;

export function* descendants(node) {
  for (const child of node.nestedArray ?? []) {
    yield child;
    yield* descendants(child);
  }
}

/** `scheduler.Call.Kill` for `.mesos.v1.scheduler.Call.Kill`. */
export const shortName = (node) => node.fullName.replace(/^\.(mesos\.v1\.|google\.protobuf\.)?/, '');

export const identifier = (node) => shortName(node).replaceAll('.', '_');

/** Nanoseconds pass 2^53, so they are bigints. Every other 64-bit field (ports, sizes, offsets) fits a number. */
export function scalarKind(field) {
  if (field.type === 'int64' && field.name === 'nanoseconds') return 'bigint';
  return field.type;
}
