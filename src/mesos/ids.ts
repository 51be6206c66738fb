import type { ContainerID } from '../generated/types.js';

const MAX_ID_BYTES = 255;

/** Why Mesos would refuse this as a task or executor id, if it would. */
export function idProblem(id: string): string | undefined {
  if (id === '') return 'is empty';
  if (Buffer.byteLength(id) > MAX_ID_BYTES) return `is longer than ${MAX_ID_BYTES} bytes`;
  if (id === '.' || id === '..') return 'is a folder name';
  if (/[/\\\x00-\x1f\x7f]/.test(id)) return 'contains a slash, a backslash or a control character';
  return undefined;
}

/** Where an agent serves an executor's sandbox. A command task's executor has the task's id. */
export const sandboxPath = (frameworkId: string, executorId: string): string =>
  `/frameworks/${frameworkId}/executors/${executorId}/runs/latest`;

/** The end of an id that Mesos made (`O12`, `S3`), which is enough to name it. */
export const shortId = (id: string): string => /^[\da-f]{8}-[\da-f-]{27}-(\w+)$/.exec(id)?.[1] ?? id;

/** Task ids are unique only within a framework. This names one task and no other. */
export const exactTaskName = (frameworkId: string, taskId: string): string => `${frameworkId}/${taskId}`;

/** From the outermost id inwards. */
export const nestContainerIds = (ids: readonly string[]): ContainerID | undefined =>
  ids.reduce<ContainerID | undefined>((parent, value) => ({ value, parent }), undefined);
