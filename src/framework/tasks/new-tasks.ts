// Names the tasks of a placed instance.
import { randomBytes } from 'node:crypto';
import type { Resource } from '../../generated/types.js';
import type { JobSpec } from '../../job/spec.js';
import { executorKind } from '../placement/executor-share.js';
import type { Assignment } from '../placement/place.js';
import type { NewTask } from '../state/entries.js';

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

/** The last argument is what ties them to their stored job. */
export function newTasksOf(
  spec: JobSpec,
  name: string,
  { index, slot, share, values }: Assignment,
  { job, revision }: Pick<NewTask, 'job' | 'revision'> = {},
): { main: NewTask; sidecars: NewTask[] } {
  const mainId = newTaskId(name);
  const executor = executorKind(spec);
  const executorIds = {
    command: undefined,
    'built-in': mainId,
    custom: spec.executor?.id ?? mainId,
    group: `${mainId}.group`,
  };
  const taskOf = (id: string, taskName: string, resources: Resource[]): NewTask => ({
    id,
    name: taskName,
    agentId: slot.agentId,
    hostname: slot.hostname,
    executor,
    executorId: executorIds[executor],
    index,
    job,
    revision,
    resources,
    mainId: id === mainId ? undefined : mainId,
    placed: id === mainId && values.length > 0 ? values : undefined,
  });
  const sidecars = share.sidecars.map((resources, position) => {
    const sidecarName = `${name}-${spec.sidecars?.[position]?.name}`;
    return taskOf(newTaskId(sidecarName), sidecarName, resources);
  });
  return { main: taskOf(mainId, name, share.main), sidecars };
}
