// The tasks and status updates that the agent has not acknowledged, which a restarted agent is told again.
import { randomUUID } from 'node:crypto';
import { asBuffer } from '../../generated/runtime.js';
import type { executor, TaskInfo, TaskStatus } from '../../generated/types.js';
import { deferred, sleep, type Deferred } from '../../util/async.js';
import { MesosError } from '../../util/errors.js';

const RETRY_MS = 250;

interface Update {
  status: TaskStatus;
  acknowledged: Deferred<void>;
}

export class ExecutorUpdates {
  private readonly tasks = new Map<string, TaskInfo>();
  /** By uuid. */
  private readonly unacknowledged = new Map<string, Update>();
  private readonly unsent = new Set<Update>();
  private sending = false;

  constructor(
    private readonly post: (status: TaskStatus) => Promise<void>,
    private readonly isConnected: () => boolean,
    private readonly onRefused: (error: Error) => void,
  ) {}

  launched(task: TaskInfo): void {
    this.tasks.set(task.task_id.value, task);
  }

  /** Resolves when the agent has stored the update. */
  add(status: TaskStatus): Promise<void> {
    const uuid = randomUUID().replaceAll('-', '');
    const update = { status: { ...status, uuid: Buffer.from(uuid, 'hex') }, acknowledged: deferred() };
    this.unacknowledged.set(uuid, update);
    this.unsent.add(update);
    void this.send();
    return update.acknowledged.promise;
  }

  acknowledge({ task_id, uuid }: executor.Event.Acknowledged): void {
    this.tasks.delete(task_id.value);
    const key = asBuffer(uuid).toString('hex');
    const update = this.unacknowledged.get(key);
    if (!update) return;
    this.unacknowledged.delete(key);
    this.unsent.delete(update);
    update.acknowledged.resolve();
  }

  /** What a SUBSCRIBE call carries. If that call fails, the next one carries it again. */
  handOver(): executor.Call.Subscribe {
    this.unsent.clear();
    return {
      unacknowledged_tasks: [...this.tasks.values()],
      unacknowledged_updates: [...this.unacknowledged.values()].map(({ status }) => ({ status })),
    };
  }

  /** One at a time, so that a retry cannot overtake. The agent knows a repeat by its uuid. */
  async send(): Promise<void> {
    if (this.sending) return;
    this.sending = true;
    for (let [update] = this.unsent; update && this.isConnected(); [update] = this.unsent) {
      try {
        await this.post(update.status);
        this.unsent.delete(update);
      } catch (error) {
        // 403 means that the subscription has gone, which its stream will soon show.
        const passes = error instanceof MesosError && (error.code === 'unreachable' || error.status === 403);
        if (!passes) this.onRefused(error as Error);
        else if (this.isConnected()) await sleep(RETRY_MS);
      }
    }
    this.sending = false;
  }

  /** Resolves once no update is waiting. */
  async settled(): Promise<void> {
    for (const { acknowledged } of this.unacknowledged.values()) await acknowledged.promise.catch(() => {});
  }

  abandon(error: Error): void {
    for (const { acknowledged } of this.unacknowledged.values()) acknowledged.reject(error);
    this.unacknowledged.clear();
    this.unsent.clear();
  }
}
