// Mesos's JSON: bytes in base64, and nanoseconds as bare numbers that pass 2^53.

function replacer(this: Record<string, unknown>, key: string, value: unknown): unknown {
  // `value` has already been through Buffer's toJSON.
  const original = this[key];
  if (original instanceof Uint8Array)
    return Buffer.from(original.buffer, original.byteOffset, original.length).toString('base64');
  return typeof value === 'bigint' ? value.toString() : value;
}

export function stringifyJson(message: unknown, indent?: number): string {
  return JSON.stringify(message, replacer, indent).replaceAll(/("nanoseconds": ?)"(-?\d+)"/g, '$1$2');
}

/** Like JSON.parse, but nanoseconds come back as strings with every digit, for `fromJson`. */
export function parseJson(text: string): unknown {
  return JSON.parse(text.replaceAll(/("nanoseconds"\s*:\s*)(-?\d+)(?=\s*[,}])/g, '$1"$2"'));
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
