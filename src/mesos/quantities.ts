// Amounts of resources with nothing but their names, as quotas count them.
import type { Resource } from '../generated/types.js';
import { countInRanges } from './ranges.js';
import { addScalars, itemsOf, rangesOf, scalarOf } from './resources.js';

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
