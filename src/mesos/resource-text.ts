// Reads resources as Mesos's flags take them: `cpus:2;mem(web):512;ports:[80-80]`, or a JSON array.
import type { Resource } from '../generated/types.js';
import { invalid, messageOf, type MesosError } from '../util/errors.js';
import { printable, quote } from '../util/text.js';
import type { Quantities } from './quantities.js';
import type { Range } from './ranges.js';
import { addResources, rangesResource, scalarResource, toThousandths } from './resources.js';
import { fromJson } from './schema-check.js';
import { parseMegabytes } from './sizes.js';

const EXAMPLE = "'cpus:1;mem:128;ports:[31000-31005]'";
const ENTRY = /^([^\s:()]+)\s*(?:\(([^()\s]+)\)\s*)?:(.*)$/s;
const MAX_SCALAR = 1e12;

const bad = (entry: string, why: string): MesosError => invalid(`Bad resource ${quote(entry)}: ${why}.`);

const listed = (value: string): string[] =>
  value
    .slice(1, -1)
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);

function parseRange(entry: string, text: string): Range {
  const [, begin, end = begin] = /^(\d{1,15})(?:\s*-\s*(\d{1,15}))?$/.exec(text) ?? [];
  if (begin === undefined) throw bad(entry, `${quote(text)} is not a range such as 31000-31005`);
  if (Number(begin) > Number(end)) throw bad(entry, `the range ${text} ends before it begins`);
  return [Number(begin), Number(end)];
}

function parseScalar(entry: string, name: string, value: string): number {
  if (/^(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(value) && Number(value) <= MAX_SCALAR)
    return toThousandths(Number(value)) / 1000;
  if ((name === 'mem' || name === 'disk') && /^\d.*[a-z]$/i.test(value)) return parseMegabytes(value);
  throw bad(entry, 'the amount must be a number from 0 to 10^12, ranges in [ ] or a set in { }');
}

function parseEntry(entry: string): Resource {
  const [, name, role = '*', rawValue] = ENTRY.exec(entry) ?? [];
  if (name === undefined || rawValue === undefined) throw bad(entry, `write NAME:AMOUNT, as in ${EXAMPLE}`);
  const value = rawValue.trim();
  if (value.includes(',') && value.includes(':') && !/^\{[^{}]*\}$/.test(value)) {
    throw bad(entry, `separate resources with ';', not with commas, as in ${EXAMPLE}`);
  }

  let resource: Resource;
  if (/^\[.*\]$/s.test(value))
    resource = rangesResource(
      name,
      listed(value).map((range) => parseRange(entry, range)),
    );
  else if (/^\{.*\}$/s.test(value)) resource = { name, type: 'SET', set: { item: [...new Set(listed(value))] } };
  else resource = scalarResource(name, parseScalar(entry, name, value));
  return role === '*' ? resource : { ...resource, reservations: [{ type: 'STATIC', role }] };
}

function parseJsonArray(text: string): Resource[] {
  let entries: unknown[];
  try {
    entries = JSON.parse(text) as unknown[];
  } catch (error) {
    throw invalid(`The resources are not valid JSON: ${printable(messageOf(error))}`);
  }
  return entries.map((entry) => {
    const resource = fromJson<Resource>('Resource', entry, { strict: true });
    const amount = { SCALAR: resource.scalar, RANGES: resource.ranges, SET: resource.set, TEXT: undefined }[
      resource.type
    ];
    if (!amount) throw bad(resource.name, `it has no amount of type ${resource.type}`);
    if ((resource.scalar?.value ?? 0) < 0) throw bad(resource.name, 'the amount is negative');
    return resource;
  });
}

const entriesOf = (text: string): string[] =>
  text
    .split(';')
    .map((entry) => entry.trim())
    .filter(Boolean);

export function parseResources(text: string): Resource[] {
  const trimmed = text.trim();
  if (trimmed.startsWith('[')) return addResources(parseJsonArray(trimmed));
  return addResources(entriesOf(trimmed).map(parseEntry));
}

/** For a quota, which takes plain amounts only, and where 0 means something. */
export function parseQuantities(text: string): Quantities {
  const quantities = new Map<string, number>();
  for (const entry of entriesOf(text)) {
    const { name, scalar, reservations } = parseEntry(entry);
    if (!scalar || reservations) throw bad(entry, 'a quota takes only a name and a number, as in cpus:4');
    if (quantities.has(name)) throw bad(entry, `${printable(name)} is named twice`);
    quantities.set(name, scalar.value);
  }
  if (quantities.size === 0) throw invalid("Name at least one resource, as in 'cpus:4;mem:8G'.");
  return Object.fromEntries(quantities);
}
