// An agent's disks. Besides the one that holds its sandboxes, it may have others, each with a `source`.
import type { Resource } from '../generated/types.js';
import { scalarOf } from './resources.js';
import { formatMegabytes } from './sizes.js';

export const diskRoot = ({ disk }: Resource): string | undefined => (disk?.source?.mount ?? disk?.source?.path)?.root;

/** Of the disks with a source, only a PATH disk can be split. */
export const goesWhole = ({ disk }: Resource): boolean => disk?.source !== undefined && disk.source.type !== 'PATH';

/** Whether `offered` is on the disk that `wanted` names. What its source leaves out may be anything. */
export function isOnDisk(offered: Resource, wanted: Resource): boolean {
  const [has, wants] = [offered.disk?.source, wanted.disk?.source];
  if (!has || !wants) return has === wants;
  const root = diskRoot(wanted);
  return (
    has.type === wants.type &&
    (root === undefined || root === diskRoot(offered)) &&
    (wants.id === undefined || wants.id === has.id)
  );
}

/** `MOUNT disk /mnt/a`. */
export const diskName = (resource: Resource): string =>
  [resource.disk?.source?.type ?? 'root', 'disk', diskRoot(resource)].filter(Boolean).join(' ');

export const describeDisk = (resource: Resource): string =>
  `${formatMegabytes(scalarOf(resource))} of the ${diskName(resource)}`;
