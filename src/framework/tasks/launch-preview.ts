// What would be sent for a placed instance. It stores nothing and serves no file.
import { basename } from 'node:path';
import { usesBuiltInExecutor, type JobSpec } from '../../job/spec.js';
import { stringifyJson } from '../../mesos/json.js';
import { EXECUTOR_FILE } from '../../messages/executor-start.js';
import type { Assignment } from '../placement/place.js';
import { executorAt, operationOf, uploadAt } from './launch-builder.js';
import { newTasksOf } from './new-tasks.js';

/** A file gets its address only when a task needs it. */
const servedAs = (name: string): string => `http://DAEMON/${name}`;

/** The `TaskInfo` in Mesos's JSON. For an instance with sidecars, it is the `LaunchGroup` that holds theirs too. */
export function previewLaunch(
  spec: JobSpec,
  name: string,
  assignment: Assignment,
  { frameworkId = '', executorUri }: { frameworkId?: string; executorUri?: string },
): unknown {
  const served = [
    ...(usesBuiltInExecutor(spec) ? [executorAt(executorUri ?? servedAs(EXECUTOR_FILE))] : []),
    ...(spec.upload ?? []).map((path) => uploadAt(servedAs(basename(path)), path)),
  ];
  const { instances } = spec;
  const tasks = newTasksOf(spec, name, assignment);
  const instance = { spec, instances, share: assignment.share, ...tasks, job: { submittedAt: Date.now() } };
  const { launch, launch_group } = operationOf(instance, { frameworkId, served });
  return JSON.parse(stringifyJson(launch_group ?? launch?.task_infos?.[0]));
}
