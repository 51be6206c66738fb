// The trace that `--debug` turns on. Write `debug?.(…)`, so that no line is even built while it is off.
import { printable } from './text.js';

export let debug: ((line: string) => void) | undefined;

export function setDebugOutput(write: ((line: string) => void) | undefined): void {
  debug = write && ((line) => write(`${new Date().toISOString()} debug ${printable(line)}`));
}

/**
 * Only these fields are shown. A secret may be in any free text, such as a command, a variable, a label, a URI or an
 * update's message, so a list of what to hide would never be complete.
 */
const SHOWN = /^(type|state|reason|hostname|view|offset|length|size|\w+_ids?|id)$/;
const MAX_FACTS = 12;
const MAX_ITEMS = 3;
const MAX_VALUE_LENGTH = 120;
const MAX_DEPTH = 8;
/** Their keys are the user's own, or their types only repeat. */
const SKIPPED = /^(env|environment|labels|headers|parameters|attributes|capabilities|\w*resources|connection)$/;

function collect(value: unknown, key: string, facts: Set<string>, depth: number): void {
  if (facts.size >= MAX_FACTS || depth > MAX_DEPTH || SKIPPED.test(key) || value instanceof Uint8Array) return;
  if (Array.isArray(value)) {
    if (value.length > 1) facts.add(`${key || 'items'}=${value.length}`);
    for (const item of value.slice(0, MAX_ITEMS)) collect(item, key, facts, depth + 1);
  } else if (typeof value === 'object' && value !== null) {
    for (const [name, field] of Object.entries(value)) collect(field, name === 'value' ? key : name, facts, depth + 1);
  } else if (SHOWN.test(key) && (typeof value === 'string' || typeof value === 'number')) {
    facts.add(`${key}=${String(value).slice(0, MAX_VALUE_LENGTH)}`);
  }
}

/** A message's type, ids and states, in one line. */
export function outline(message: unknown): string {
  const facts = new Set<string>();
  collect(message, '', facts, 0);
  return [...facts].join(' ');
}

let lastRequest = 0;

/** Logs a request, and gives the way to log what came of it. */
export function debugRequest(what: string, message?: unknown): (outcome: string) => void {
  const number = ++lastRequest;
  const began = performance.now();
  debug?.(`request ${number} ${what} ${outline(message)}`.trimEnd());
  return (outcome) => debug?.(`reply ${number} after ${(performance.now() - began).toFixed(1)} ms: ${outcome}`);
}
