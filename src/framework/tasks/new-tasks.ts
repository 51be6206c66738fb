// Names the tasks of a placed instance.
import { randomBytes } from 'node:crypto';
import type { JobSpec } from '../../job/spec.js';
import { executorKind } from '../placement/executor-share.js';
import type { Assignment } from '../placement/place.js';
import type { NewTask } from '../state/entries.js';
import type { InstanceLaunch } from './instance-launch.js';

const SUFFIX_BYTES = 5;

let randomPool = Buffer.alloc(0);

/** Each attempt gets an id of its own, so that no update is taken for another attempt's. */
function newTaskId(name: string): string {
  if (randomPool.length < SUFFIX_BYTES) randomPool = randomBytes(SUFFIX_BYTES * 1000);
  const suffix = randomPool.toString('hex', 0, SUFFIX_BYTES);
  randomPool = randomPool.subarray(SUFFIX_BYTES);
  // Joined rather than concatenated, which would keep every piece in memory.
  return [name.replaceAll(/[^\w.-]/g, '_'), suffix].join('.');
}

/** `owner` is what ties them to their stored job. */
export function newTasksOf(
  spec: JobSpec,
  name: string,
  { index, slot, share, values }: Assignment,
  owner: Pick<NewTask, 'job' | 'revision'> = {},
): Pick<InstanceLaunch, 'main' | 'sidecars'> {
  const id = newTaskId(name);
  const executor = executorKind(spec);
  const executorIds = { command: undefined, 'built-in': id, custom: spec.executor?.id ?? id, group: `${id}.group` };
  const { agentId, hostname } = slot;
  const common = { agentId, hostname, executor, executorId: executorIds[executor], index, ...owner };
  const sidecars = share.sidecars.map((resources, position): NewTask => {
    const sidecarName = `${name}-${spec.sidecars?.[position]?.name}`;
    return { id: newTaskId(sidecarName), name: sidecarName, ...common, resources, mainId: id };
  });
  return {
    main: { id, name, ...common, resources: share.main, placed: values.length > 0 ? values : undefined },
    sidecars,
  };
}
