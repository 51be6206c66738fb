// Resources and attributes as people and `jq` read them.
import type { Attribute, Resource } from '../generated/types.js';
import { normalizeRanges, type Range } from './ranges.js';
import { addScalars, itemsOf, rangesOf, reservedRole, scalarOf } from './resources.js';
import { formatMegabytes } from './sizes.js';

export type Amount = number | Range[] | string[];

/** Totals by name: `{ cpus: 4, mem: 4096, ports: [[31000, 32000]] }`. */
export type ResourceSummary = Record<string, Amount>;

export type AttributeSummary = Record<string, Amount | string>;

const FIRST_NAMES = ['cpus', 'mem', 'disk', 'gpus', 'ports'];

export const isRanges = (amount: Amount): amount is Range[] => Array.isArray(amount) && Array.isArray(amount[0]);

function addAmount(before: Amount | undefined, resource: Pick<Resource, 'type' | 'scalar' | 'ranges' | 'set'>): Amount {
  if (resource.type === 'SCALAR') return addScalars(typeof before === 'number' ? before : 0, scalarOf(resource));
  if (resource.type === 'RANGES')
    return normalizeRanges([...(before && isRanges(before) ? before : []), ...rangesOf(resource)]);
  return [...(Array.isArray(before) && !isRanges(before) ? before : []), ...itemsOf(resource)];
}

export function summarizeResources(resources: readonly Resource[] = []): ResourceSummary {
  const totals = new Map<string, Amount>();
  for (const resource of resources) totals.set(resource.name, addAmount(totals.get(resource.name), resource));
  return Object.fromEntries(totals);
}

/** One summary for each role that has a reservation here, and one under `*` for the rest. */
export function summarizeByRole(resources: readonly Resource[] = []): Record<string, ResourceSummary> {
  const roles = [...new Set(resources.map(reservedRole))];
  const within = (role: string): Resource[] => resources.filter((resource) => reservedRole(resource) === role);
  return Object.fromEntries(roles.map((role) => [role, summarizeResources(within(role))]));
}

export function summarizeAttributes(attributes: readonly Attribute[] = []): AttributeSummary {
  return Object.fromEntries(attributes.map((a) => [a.name, a.text ? a.text.value : addAmount(undefined, a)]));
}

/** The scalar of that name, or 0. */
export function scalarIn(summary: ResourceSummary, name: string): number {
  const amount = summary[name];
  return typeof amount === 'number' ? amount : 0;
}

/** `4`, `2 GB`, `[31000-32000]` or `{a,b}`. The name decides the unit. */
export function formatAmount(name: string, amount: Amount | string): string {
  if (typeof amount === 'string') return amount;
  if (typeof amount === 'number') return name === 'mem' || name === 'disk' ? formatMegabytes(amount) : String(amount);
  if (!isRanges(amount)) return `{${amount.join(',')}}`;
  return `[${amount.map(([begin, end]) => (begin === end ? begin : `${begin}-${end}`)).join(',')}]`;
}

/** `cpus 4, mem 4 GB, ports [31000-32000]`, with `(role)` after each name if one is given. */
export function formatSummary(summary: ResourceSummary, role = '*'): string {
  const rank = (name: string): number => (FIRST_NAMES.includes(name) ? FIRST_NAMES.indexOf(name) : FIRST_NAMES.length);
  return Object.entries(summary)
    .sort(([a], [b]) => rank(a) - rank(b))
    .map(([name, amount]) => `${name}${role === '*' ? '' : `(${role})`} ${formatAmount(name, amount)}`)
    .join(', ');
}

export const formatByRole = (byRole: Record<string, ResourceSummary>): string =>
  Object.entries(byRole)
    .map(([role, summary]) => formatSummary(summary, role))
    .join(', ');

/** `cpus 3, mem 4 GB, cpus(web) 1`. */
export const formatResources = (resources: readonly Resource[]): string => formatByRole(summarizeByRole(resources));

/** `rack:r1 level:3`. */
export const formatAttributes = (attributes: AttributeSummary): string =>
  Object.entries(attributes)
    .map(([name, value]) => `${name}:${formatAmount('', value)}`)
    .join(' ');
