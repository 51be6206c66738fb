// Which of an agent's disks `--disk-source` means.
import type { AgentRecord } from '../../../cluster/records.js';
import type { Resource } from '../../../generated/types.js';
import { describeDisk, diskName, diskRoot } from '../../../mesos/disks.js';
import { scalarOf } from '../../../mesos/resources.js';
import { MesosError } from '../../../util/errors.js';
import { listSome, quote } from '../../../util/text.js';
import { agentName } from './agent-choice.js';

const withoutEndSlash = (path: string | undefined): string | undefined => path?.replace(/\/$/, '');

const holdsVolumes = ({ disk }: Resource): boolean => disk?.source?.type === 'PATH' || disk?.source?.type === 'MOUNT';

function isChosen(resource: Resource, source: string | undefined): boolean {
  if (source === undefined) return resource.name === 'disk' && !resource.disk?.source;
  const isNamed = withoutEndSlash(diskRoot(resource)) === withoutEndSlash(source);
  return holdsVolumes(resource) && (isNamed || resource.disk?.source?.type === source.toUpperCase());
}

/** The parts of `free` that are on such a disk, and in no volume. The smallest come first, to keep large ones whole. */
export function chosenDisks(agent: AgentRecord, free: Resource[], source: string | undefined): Resource[] {
  if (source !== undefined && !agent.resources.some((resource) => isChosen(resource, source))) {
    const names = [...new Set(agent.resources.filter(holdsVolumes).map(diskName))];
    const has = names.length > 0 ? `It has: ${listSome(names)}` : 'It has no PATH or MOUNT disk';
    throw new MesosError('not_found', `${agentName(agent)} has no disk source ${quote(source)}. ${has}.`);
  }
  return free
    .filter((resource) => isChosen(resource, source) && !resource.disk?.persistence && !resource.revocable)
    .sort((a, b) => scalarOf(a) - scalarOf(b));
}

/** A sentence for a shortage of disk, whose total would otherwise seem to be enough. */
export function otherDisks({ name }: Pick<Resource, 'name'>, free: Resource[]): string {
  const disks = name === 'disk' ? free.filter(holdsVolumes) : [];
  if (disks.length === 0) return '';
  return ` That includes ${listSome(disks.map(describeDisk))}, which --disk-source chooses from.`;
}
