// What a job's executor takes from an agent.
import type { Resource } from '../../generated/types.js';
import { EXECUTOR_SHARE, usesBuiltInExecutor, RUNTIME_MEGABYTES, type JobSpec } from '../../job/spec.js';
import { scalarResource } from '../../mesos/resources.js';
import type { ExecutorKind } from '../state/entries.js';

/** Mesos's default executor, which runs task groups, also wants a little disk. */
const GROUP_EXECUTOR = [scalarResource('cpus', 0.1), scalarResource('mem', 32), scalarResource('disk', 32)];

const RUNTIME_DISK = scalarResource('disk', RUNTIME_MEGABYTES);

export function executorKind(spec: JobSpec): ExecutorKind {
  if (spec.sidecars?.length) return 'group';
  if (spec.executor) return 'custom';
  return usesBuiltInExecutor(spec) ? 'built-in' : 'command';
}

/** Undefined for a command task, whose executor Mesos provides for. */
export function executorResources(spec: JobSpec): Resource[] | undefined {
  const kind = executorKind(spec);
  if (kind === 'command') return undefined;
  if (kind === 'group') return GROUP_EXECUTOR;
  const share = [scalarResource('cpus', EXECUTOR_SHARE.cpus), scalarResource('mem', EXECUTOR_SHARE.mem)];
  return kind === 'built-in' ? [...share, RUNTIME_DISK] : share;
}

/** Mesos limits the disk only of a container that holds some, so an offer with none can still take the executor. */
export function withoutAbsentDisk(share: readonly Resource[], offered: readonly Resource[]): readonly Resource[] {
  return offered.some(({ name, disk }) => name === 'disk' && !disk)
    ? share
    : share.filter(({ name }) => name !== 'disk');
}
