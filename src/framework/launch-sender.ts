// Sends stored launches to the master, once each.
import { basename } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { SchedulerDriver } from '../client/scheduler-driver.js';
import { ExecutorInfo as ExecutorCodec } from '../generated/codecs.js';
import type { CommandInfo, ExecutorInfo, Offer, TaskInfo } from '../generated/types.js';
import { sleep } from '../mesos/async.js';
import { messageOf } from '../mesos/errors.js';
import type { Slot } from './placement/slots.js';
import { executorKey } from './state/state.js';
import type { Store } from './store.js';
import type { Subscription } from './subscription.js';
import {
  EXECUTOR_FILE,
  executorInfoOf,
  groupOperationOf,
  taskInfoOf,
  type InstanceLaunch,
  type LaunchContext,
} from './task-info.js';

/** Accepts that are under way at once. */
const WINDOW = 256;
const DECLINE_RETRY_MS = 500;

export interface PlannedInstance extends InstanceLaunch {
  executorUri: string | undefined;
}

/** What the framework needs of the daemon's file server. */
export interface FileHost {
  /** The built-in executor's bundle. */
  readonly executorPath: string;
  /** Makes a file reachable for agents until `release(taskId)`, and returns its URL. */
  share(taskId: string, path: string): Promise<string>;
  /** Returns whether anything was shared for the task. */
  release(taskId: string): boolean;
}

export class LaunchSender {
  /** Tasks whose accept may yet reach the master. To ask about one, or to kill it, could get a false "never ran". */
  readonly unsettled = new Set<string>();
  /** Called when a launch's fate is unknown, and can now be settled by asking. */
  onDoubt: (taskIds: string[]) => void = () => {};

  constructor(
    private readonly store: Store,
    private readonly subscription: Subscription,
    private readonly files: FileHost,
  ) {}

  sendWhenStored(launches: Map<Slot, PlannedInstance[]>): void {
    const { driver } = this.subscription;
    for (const instances of launches.values()) for (const id of taskIds(instances)) this.unsettled.add(id);
    this.store.journal.afterStored(() => void this.sendAll(driver, [...launches]));
  }

  private async sendAll(driver: SchedulerDriver | undefined, launches: [Slot, PlannedInstance[]][]): Promise<void> {
    while (launches.length > 0) {
      await Promise.all(launches.splice(0, WINDOW).map(([slot, instances]) => this.send(driver, slot, instances)));
      await nextTurn();
    }
  }

  private async send(
    driver: SchedulerDriver | undefined,
    { offerIds }: Slot,
    instances: PlannedInstance[],
  ): Promise<void> {
    const ids = taskIds(instances);
    const wanted = instances.filter(({ main }) => !this.store.state.tasks.get(main.id)?.kill);
    let sent = false;
    try {
      const operations = await this.operationsOf(wanted).catch((error: unknown) => this.fail(ids, error));
      // With no filter, what is left of the offer comes straight back for the next task.
      await driver?.accept(offerIds, operations, { refuseMs: 0 });
      sent = driver !== undefined && wanted.length === instances.length;
    } catch {
      await this.voidOffers(offerIds);
    }
    for (const id of ids) this.unsettled.delete(id);
    if (!sent) this.onDoubt(ids);
  }

  /** Once its offers are declined, or their subscription is over, an accept that was only delayed can launch nothing. */
  private async voidOffers(offerIds: string[]): Promise<void> {
    for (let driver; (driver = this.subscription.driver); await sleep(DECLINE_RETRY_MS)) {
      try {
        return await driver.decline(offerIds, { refuseMs: 0 });
      } catch {
        // It is tried again.
      }
    }
  }

  private fail(ids: string[], error: unknown): Offer.Operation[] {
    for (const id of ids) {
      this.files.release(id);
      this.store.record({
        kind: 'update',
        id,
        state: 'TASK_ERROR',
        reason: 'REASON_TASK_INVALID',
        message: messageOf(error),
      });
    }
    return [];
  }

  private async operationsOf(instances: PlannedInstance[]): Promise<Offer.Operation[]> {
    const tasks: TaskInfo[] = [];
    const groups: Offer.Operation[] = [];
    for (const instance of instances) {
      const context = { frameworkId: this.store.state.frameworkId ?? '', served: await this.serve(instance) };
      const { executor } = instance.main;
      if (executor === 'group') groups.push(groupOperationOf(instance, context));
      else
        tasks.push(
          taskInfoOf(instance, context, executor === 'command' ? undefined : this.executorOf(instance, context)),
        );
    }
    return tasks.length > 0 ? [{ type: 'LAUNCH', launch: { task_infos: tasks } }, ...groups] : groups;
  }

  private async serve({ spec, main, executorUri }: PlannedInstance): Promise<CommandInfo.URI[]> {
    const served: CommandInfo.URI[] = [];
    if (main.executor === 'built-in') {
      const value =
        executorUri ?? this.store.settings.executorUri ?? (await this.files.share(main.id, this.files.executorPath));
      served.push({ value, output_file: EXECUTOR_FILE, extract: false });
    }
    for (const path of spec.upload ?? []) {
      served.push({ value: await this.files.share(main.id, path), output_file: basename(path), executable: true });
    }
    return served;
  }

  /** A task for an executor that runs already must repeat its first description, down to the resources. */
  private executorOf(instance: PlannedInstance, context: LaunchContext): ExecutorInfo {
    const info = executorInfoOf(instance, context);
    const sharedId = instance.spec.executor?.id;
    if (sharedId === undefined) return info;
    const key = executorKey(instance.main.agentId, sharedId);
    if (instance.share.executor) {
      this.store.record({ kind: 'executor', key, info: ExecutorCodec.encode(info).toString('base64') });
      return info;
    }
    const kept = this.store.state.sharedExecutors.get(key);
    const running = kept === undefined ? undefined : ExecutorCodec.decode(Buffer.from(kept, 'base64'));
    // With another command it is another executor, and Mesos will say so.
    return running && running.command?.value === info.command?.value ? running : info;
  }
}

const taskIds = (instances: PlannedInstance[]): string[] =>
  instances.flatMap(({ main, sidecars }) => [main, ...sidecars].map(({ id }) => id));
