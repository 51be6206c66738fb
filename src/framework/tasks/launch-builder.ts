// Makes a placed instance ready to send: serves its files, and describes it to Mesos.
import { basename } from 'node:path';
import { ExecutorInfo as ExecutorCodec, Offer_Operation as OperationCodec } from '../../generated/codecs.js';
import type { CommandInfo, ExecutorInfo, Offer } from '../../generated/types.js';
import { EXECUTOR_FILE } from '../../messages/executor-start.js';
import { executorKey, type Job, type OwnTask } from '../state/state.js';
import type { Store } from '../store.js';
import type { LaunchExtras } from './command-info.js';
import { executorInfoOf } from './executor-info.js';
import type { InstanceLaunch } from './instance-launch.js';
import type { RuntimeHost, RuntimeSupply } from './runtime-supply.js';
import { groupOperationOf, taskInfoOf } from './task-info.js';

export interface PlannedInstance extends InstanceLaunch {
  job: Job;
  /** The records of the main task and its sidecars. */
  tasks: OwnTask[];
}

export interface Launch {
  instance: PlannedInstance;
  operation: Offer.Operation;
  bytes?: number;
}

/** What the framework needs of the daemon's file server. */
export interface FileHost extends RuntimeHost {
  /** The built-in executor's bundle. */
  readonly executorPath: string;
  /** Makes a file reachable for agents until `release(taskId)`, and returns its URL. */
  share(taskId: string, path: string): Promise<string>;
  /** Returns whether anything was shared for the task. */
  release(taskId: string): boolean;
}

/** As protobuf. JSON is larger, but by much the same factor for any accept. */
export const sizeOf = (launch: Launch): number => (launch.bytes ??= OperationCodec.encode(launch.operation).length);

/** The operations of one accept. Tasks that are in no group share one. */
export function joinLaunches(launches: Launch[]): Offer.Operation[] {
  const tasks = launches.flatMap(({ operation }) => operation.launch?.task_infos ?? []);
  const groups = launches.map(({ operation }) => operation).filter(({ launch }) => !launch);
  return tasks.length > 0 ? [{ type: 'LAUNCH', launch: { task_infos: tasks } }, ...groups] : groups;
}

/** A task that asked for no network must not join an executor that has one. */
const identityOf = ({ command, container }: ExecutorInfo): string =>
  `${container?.docker?.network === 'NONE'} ${command?.value}`;

export const executorAt = (value: string): CommandInfo.URI => ({ value, output_file: EXECUTOR_FILE, extract: false });

export const uploadAt = (value: string, path: string): CommandInfo.URI => ({
  value,
  output_file: basename(path),
  executable: true,
});

export function operationOf(
  launch: InstanceLaunch,
  extras: LaunchExtras,
  executorOf = (): ExecutorInfo => executorInfoOf(launch, extras),
): Offer.Operation {
  const { executor } = launch.main;
  if (executor === 'group') return groupOperationOf(launch, extras);
  const task = taskInfoOf(launch, extras, executor === 'command' ? undefined : executorOf());
  return { type: 'LAUNCH', launch: { task_infos: [task] } };
}

export class LaunchBuilder {
  constructor(
    private readonly store: Store,
    private readonly files: FileHost,
    private readonly runtimes: Pick<RuntimeSupply, 'uriFor'>,
  ) {}

  async build(instance: PlannedInstance): Promise<Launch> {
    const extras = { frameworkId: this.store.state.frameworkId ?? '', served: await this.serve(instance) };
    return { instance, operation: operationOf(instance, extras, () => this.executorOf(instance, extras)) };
  }

  private async serve({ spec, main, job, tasks }: PlannedInstance): Promise<CommandInfo.URI[]> {
    const served: CommandInfo.URI[] = [];
    if (main.executor === 'built-in') {
      const given = job.executorUri ?? this.store.settings.executorUri;
      const value = given ?? (await this.files.share(main.id, this.files.executorPath));
      served.push(executorAt(value));
      const runtime = await this.runtimes.uriFor({ spec, executorUri: job.executorUri }, tasks[0] as OwnTask);
      if (runtime) served.push(runtime);
    }
    for (const path of spec.upload ?? []) {
      // Each task of a group fetches for itself.
      const [value = ''] = await Promise.all(tasks.map(({ id }) => this.files.share(id, path)));
      served.push(uploadAt(value, path));
    }
    return served;
  }

  /** A task for an executor that runs already must repeat its first description, down to the resources. */
  private executorOf(instance: PlannedInstance, extras: LaunchExtras): ExecutorInfo {
    const info = executorInfoOf(instance, extras);
    const sharedId = instance.spec.executor?.id;
    if (sharedId === undefined) return info;
    const key = executorKey(instance.main.agentId, sharedId);
    if (instance.share.executor) {
      this.store.record({ kind: 'executor', key, info: ExecutorCodec.encode(info).toString('base64') });
      return info;
    }
    const kept = this.store.state.sharedExecutors.get(key);
    const running = kept === undefined ? undefined : ExecutorCodec.decode(Buffer.from(kept, 'base64'));
    // Otherwise it is another executor, and Mesos will say so.
    return running && identityOf(running) === identityOf(info) ? running : info;
  }
}
