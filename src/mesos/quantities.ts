// Amounts of resources with nothing but their names, as quotas count them.
import type { Resource } from '../generated/types.js';
import { countInRanges } from './ranges.js';
import { isRanges, type ResourceSummary } from './resource-summary.js';
import { addScalars, itemsOf, rangesOf, scalarOf } from './resources.js';
import { formatMegabytes } from './sizes.js';

/** `{ cpus: 4, mem: 4096, ports: 2 }`: ranges and sets are counted. */
export type Quantities = Record<string, number>;

export const quantityIn = (quantities: Quantities, name: string): number =>
  Object.hasOwn(quantities, name) ? (quantities[name] ?? 0) : 0;

function quantityOf(resource: Resource): number {
  if (resource.type === 'SCALAR') return scalarOf(resource);
  return resource.type === 'RANGES' ? countInRanges(rangesOf(resource)) : itemsOf(resource).length;
}

/** Changes `sum`. A negative `times` subtracts. */
export function addQuantity(sum: Quantities, resource: Resource, times = 1): void {
  sum[resource.name] = addScalars(quantityIn(sum, resource.name), quantityOf(resource) * times);
}

export function quantitiesOf(resources: readonly Resource[]): Quantities {
  const sum: Quantities = {};
  for (const resource of resources) addQuantity(sum, resource);
  return sum;
}

export interface Quota {
  /** A resource that is not named has no limit. */
  limits: Quantities;
  guarantees: Quantities;
}

const FIRST_NAMES = ['cpus', 'mem', 'gpus'];
/** Nearly every offer has these, and they seldom run out. */
const LAST_NAMES = ['disk', 'ports'];

function rankOf(name: string): number {
  if (FIRST_NAMES.includes(name)) return FIRST_NAMES.indexOf(name) - FIRST_NAMES.length;
  return LAST_NAMES.indexOf(name) + 1;
}

export const namesIn = (quantities: Quantities): string[] =>
  Object.keys(quantities).sort((a, b) => rankOf(a) - rankOf(b) || a.localeCompare(b));

/** `4 cpus`, `2 GB` of memory, or `2 GB disk`. */
export function formatQuantity(name: string, amount: number): string {
  if (name === 'mem') return formatMegabytes(amount);
  if (name === 'disk') return `${formatMegabytes(amount)} disk`;
  return `${amount} ${amount === 1 && ['cpus', 'gpus', 'ports'].includes(name) ? name.slice(0, -1) : name}`;
}

export const formatQuantities = (quantities: Quantities, names = namesIn(quantities)): string =>
  names.map((name) => formatQuantity(name, quantityIn(quantities, name))).join(', ');

/** For a narrow column: without zeros, and with disk and ports only if there is nothing else. */
export function formatBriefly(quantities: Quantities): string {
  const names = namesIn(quantities).filter((name) => quantityIn(quantities, name) > 0);
  const main = names.filter((name) => !LAST_NAMES.includes(name));
  return formatQuantities(quantities, main.length > 0 ? main : names);
}

/** `cpus:4;mem:2048`, as commands take it. */
export const quantitiesText = (quantities: Quantities): string =>
  namesIn(quantities)
    .map((name) => `${name}:${quantityIn(quantities, name)}`)
    .join(';');

export const quantitiesIn = (summary: ResourceSummary): Quantities =>
  Object.fromEntries(
    Object.entries(summary).map(([name, amount]) => {
      if (typeof amount === 'number') return [name, amount];
      return [name, isRanges(amount) ? countInRanges(amount) : amount.length];
    }),
  );
