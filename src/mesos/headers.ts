import { invalid } from '../util/errors.js';

const OURS = /^(content-(type|length)|accept|connection|keep-alive|transfer-encoding|upgrade|expect|mesos-stream-id)$/;

/** A user's headers, with names in lower case. No error quotes them, since they are often secrets. */
export function checkedHeaders(headers: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers).map(([written, value]) => {
      const name = written.toLowerCase();
      if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) throw invalid("A header's name is malformed. Write 'Name: value'.");
      if (OURS.test(name)) throw invalid(`The header ${name} is part of the protocol, and cannot be set.`);
      if (/[^\t\x20-\x7e]/.test(value)) throw invalid(`The header ${name} holds a line break or is not ASCII.`);
      return [name, value];
    }),
  );
}

/** Reads `Name: value` lines, as curl takes them. */
export function parseHeaderLines(lines: readonly string[]): Record<string, string> {
  const entries = lines
    .filter((line) => !/^\s*(#|$)/.test(line))
    .map((line): [string, string] => {
      const colon = line.indexOf(':');
      if (colon < 0) throw invalid("A header has no colon. Write 'Name: value'.");
      return [line.slice(0, colon).trim(), line.slice(colon + 1).trim()];
    });
  return checkedHeaders(Object.fromEntries(entries));
}
