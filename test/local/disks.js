// The resources of the agent on which the recording of disks was made.
import { scalar } from './wire.js';

const disk = (size, type, root) => scalar('disk', size, { disk: { source: { type, [type.toLowerCase()]: { root } } } });

export const WITH_DISKS = JSON.stringify([
  scalar('cpus', 4),
  scalar('mem', 4096),
  scalar('disk', 1000),
  disk(2000, 'PATH', '/mnt/p'),
  disk(3000, 'MOUNT', '/mnt/m1'),
  disk(4000, 'MOUNT', '/mnt/m2'),
  { name: 'ports', type: 'RANGES', ranges: { range: [{ begin: 31000, end: 32000 }] } },
]);
