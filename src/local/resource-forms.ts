// Mesos writes a reservation in an old form (`role`, `reservation`) and a new one (`reservations`). Inside, all is new.
import type { Resource } from '../generated/types.js';
import { diskRoot } from '../mesos/disks.js';
import { addResources, itemsOf, rangesOf, reservedRole, scalarOf } from '../mesos/resources.js';

export function upgradeResource({ role = '*', reservation, ...resource }: Resource): Resource {
  if (resource.reservations?.length) return resource;
  if (role === '*') return { ...resource, reservations: undefined };
  return { ...resource, reservations: [{ ...reservation, type: reservation ? 'DYNAMIC' : 'STATIC', role }] };
}

/** Both forms at once, as the operator API gives them. A refined reservation has no old form. */
export function inBothForms(resource: Resource): Resource {
  const [first, refinement] = resource.reservations ?? [];
  if (refinement) return resource;
  const reservation = first?.type === 'DYNAMIC' ? { principal: first.principal, labels: first.labels } : undefined;
  return { ...resource, role: reservedRole(resource), reservation };
}

export const inOldForm = (resource: Resource): Resource => ({ ...inBothForms(resource), reservations: undefined });

export const allocateTo = (role: string | undefined, resources: readonly Resource[]): Resource[] =>
  resources.map((resource) => ({ ...resource, allocation_info: role === undefined ? undefined : { role } }));

/** The sum, keeping apart what is allocated to different roles. */
export function sumAllocated(resources: readonly Resource[]): Resource[] {
  const roles = new Set(resources.map((resource) => resource.allocation_info?.role));
  return [...roles].flatMap((role) => addResources(resources.filter((part) => part.allocation_info?.role === role)));
}

export const isVolume = (resource: Resource): boolean => resource.disk?.persistence !== undefined;

export const quantityOf = (resources: readonly Resource[], name: string): number =>
  resources.reduce((sum, resource) => sum + (resource.name === name ? Math.round(scalarOf(resource) * 1000) : 0), 0) /
  1000;

export function amountText(resource: Pick<Resource, 'type' | 'scalar' | 'ranges' | 'set'>): string {
  if (resource.type === 'SCALAR') return String(scalarOf(resource));
  if (resource.type === 'SET') return `{${itemsOf(resource).join(', ')}}`;
  const ranges = rangesOf(resource).map((range) => range.join('-'));
  return `[${ranges.join(', ')}]`;
}

function resourceText(resource: Resource): string {
  const { name, allocation_info, reservations, disk, revocable, shared } = resource;
  const source = [disk?.source?.type, diskRoot(resource)].filter(Boolean).join(':');
  const volume = disk?.persistence && `${disk.persistence.id}:${disk.volume?.container_path}`;
  const stack = reservations?.map(({ type, role, principal }) => `(${[type, role, principal].filter(Boolean).join()})`);
  return [
    name,
    allocation_info ? `(allocated: ${allocation_info.role})` : '',
    stack ? `(reservations: [${stack.join()}])` : '',
    disk ? `[${[source, volume].filter(Boolean).join()}]` : '',
    revocable ? '{REV}' : '',
    shared ? '<SHARED>' : '',
    `:${amountText(resource)}`,
    shared ? '<1>' : '',
  ].join('');
}

/** As Mesos cites resources in its messages. */
export const resourcesText = (resources: readonly Resource[]): string => resources.map(resourceText).join('; ') || '{}';
