// Mesos reads an enum name that it does not know as an absent field, so that newer callers work with it.
import { schemaJson } from '../../generated/schema.js';
import { isRecord } from '../../mesos/json.js';

interface Schema {
  messages: Record<string, Record<string, [type: string, label: string]>>;
  enums: Record<string, string[]>;
}

let schema: Schema | undefined;

export function dropUnknownNames(typeName: string, message: unknown): void {
  schema ??= JSON.parse(schemaJson) as Schema;
  const fields = schema.messages[typeName];
  if (!fields || !isRecord(message)) return;
  for (const [name, value] of Object.entries(message)) {
    const [type = '', label] = fields[name] ?? [];
    const isKnown = (item: unknown): boolean => schema?.enums[type]?.includes(item as string) ?? true;
    if (Array.isArray(value)) message[name] = value.filter(isKnown);
    else if (!isKnown(value)) delete message[name];
    for (const item of label === 'repeated' || label === 'map' ? Object.values(value as object) : [value])
      dropUnknownNames(type, item);
  }
}
