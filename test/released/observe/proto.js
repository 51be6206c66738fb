// Every field and enum value of proto/, with its number.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import protobuf from 'protobufjs';
import { PROJECT } from '../support/releases.js';

export function loadProto() {
  const folder = join(PROJECT, 'proto');
  const root = Object.assign(new protobuf.Root(), { resolvePath: (_, file) => join(folder, file) });
  const files = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith('.proto'));
  return root.loadSync(files.toSorted(), { keepCase: true }).resolveAll();
}

const nameOf = (node) => node.fullName.replace(/^\.(mesos\.v1\.)?/, '');

/** `!` is required, `[]` is repeated and `{}` is a map. */
function describe(field) {
  const mark = field.map ? '{}' : field.repeated ? '[]' : field.required ? '!' : '';
  const type = field.resolvedType ? nameOf(field.resolvedType).replace(`${nameOf(field.parent)}.`, '.') : field.type;
  return `${field.id} ${field.name} ${type}${mark}`;
}

export function protoFields(node = loadProto()) {
  const items =
    node.fieldsArray?.map(describe) ??
    (node.values && Object.entries(node.values).map(([name, id]) => `${id} ${name}`));
  return Object.assign(
    items ? { [nameOf(node)]: items } : {},
    ...(node.nestedArray ?? []).map((child) => protoFields(child)),
  );
}
