// The recorded releases, and how today's behaviour is held to them: nothing may go, and anything may be added.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const PROJECT = join(import.meta.dirname, '../../..');
export const FIXTURES = join(import.meta.dirname, '../fixtures');

/** A listing gives each name its items. In a file, a name has a line: `name => item | item`. */
export const formatListing = (listing) =>
  Object.entries(listing)
    .map(([name, items]) => `${`${name} => ${items.join(' | ')}`.trimEnd()}\n`)
    .join('');

function parseListing(text) {
  const lines = [...text.matchAll(/^(.*?) => ?(.*)$/gm)];
  assert.equal(lines.length, text.trimEnd().split('\n').length, 'every line of a listing has a name');
  return Object.fromEntries(lines.map(([, name, items]) => [name, items ? items.split(' | ') : []]));
}

export function releaseNamed(name) {
  const text = (file) => readFileSync(join(FIXTURES, name, file), 'utf8');
  return { name, text, json: (file) => JSON.parse(text(file)), listing: (file) => parseListing(text(file)) };
}

export const releases = () => readdirSync(FIXTURES).map(releaseNamed);

export function assertListed(today, released, stands = (item, items) => items.includes(item)) {
  const lost = Object.entries(released).flatMap(([name, items]) =>
    today[name] ? items.filter((item) => !stands(item, today[name])).map((item) => `${name} => ${item}`) : name,
  );
  assert.deepEqual(lost, []);
}

const isObject = (value) => typeof value === 'object' && value !== null;

function withoutAdditions(today, released) {
  if (!isObject(today) || !isObject(released)) return today;
  if (Array.isArray(today)) return today.map((item, index) => withoutAdditions(item, released[index]));
  const kept = Object.keys(released).filter((key) => key in today);
  return Object.fromEntries(kept.map((key) => [key, withoutAdditions(today[key], released[key])]));
}

/** Equal, except that today's objects may have more fields. */
export const assertHolds = (today, released) => assert.deepEqual(withoutAdditions(today, released), released);

/** Their keys depend on the moment: counts by state, and sums of resources. */
const TALLIES = new Set(['tasks', 'available', 'used']);

function* pathsOf(value, path) {
  if (path) yield value === null ? path : `${path}:${Array.isArray(value) ? 'array' : typeof value}`;
  if (Array.isArray(value)) for (const item of value) yield* pathsOf(item, `${path}[]`);
  else if (isObject(value) && !TALLIES.has(path.split('.').at(-1))) {
    for (const [key, item] of Object.entries(value)) yield* pathsOf(item, path ? `${path}.${key}` : key);
  }
}

/** Each field of a JSON value as `path:type`, or as `path` alone where it was only ever null. */
export function fieldsOf(value) {
  const paths = [...new Set(pathsOf(value, ''))];
  const isImplied = (path) => paths.some((other) => other.startsWith(`${path}:`));
  return paths.filter((path) => !isImplied(path));
}

/** For listings of `fieldsOf`. Whether a field is null may depend on the moment, so null agrees with any type. */
export const fieldStands = (field, fields) =>
  fields.some((other) => other === field || other.startsWith(`${field}:`) || field.startsWith(`${other}:`));
