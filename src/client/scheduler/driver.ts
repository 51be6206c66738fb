// Every call of the v1 scheduler API. scheduler/lifecycle.ts keeps the subscription that they need.
import type { Offer, OperationStatus, Request, scheduler, TaskInfo, TaskStatus } from '../../generated/types.js';
import { invalid, MesosError } from '../../util/errors.js';
import { sendInParts } from '../outcome.js';
import * as calls from './calls.js';
import { SchedulerLifecycle } from './lifecycle.js';
import { afterCall, restated, updated } from './registration.js';
import type {
  ExecutorAddress,
  ExecutorMessage,
  FrameworkUpdate,
  OfferFilter,
  OperationAddress,
  TaskAddress,
} from './types.js';

export type * from './types.js';

const NOTHING_TO_DO = Promise.resolve();

/**
 * A framework's scheduler. It follows the leading master, watches its heartbeats, and subscribes again under its id.
 *
 * Calls reach the master in the order that they were made, and none is sent twice. A call resolves when the master
 * has taken it, which does not mean that it worked: status updates tell that. While disconnected, calls reject at
 * once with `unreachable`.
 */
export class SchedulerDriver extends SchedulerLifecycle {
  /** The offers must be of one agent and role. What the operations leave of them is declined. */
  accept(offerIds: string[], operations: Offer.Operation[], filter: OfferFilter = {}): Promise<void> {
    return this.send(calls.accept(offerIds, operations, filter));
  }

  launch(offerIds: string[], tasks: TaskInfo[], filter: OfferFilter = {}): Promise<void> {
    return this.accept(offerIds, [{ type: 'LAUNCH', launch: { task_infos: tasks } }], filter);
  }

  decline(offerIds: string[], filter: OfferFilter = {}): Promise<void> {
    return sendInParts(offerIds, (ids) => this.send(calls.decline(ids, filter)));
  }

  acceptInverseOffers(inverseOfferIds: string[], filter: OfferFilter = {}): Promise<void> {
    return this.send(calls.acceptInverseOffers(inverseOfferIds, filter));
  }

  declineInverseOffers(inverseOfferIds: string[], filter: OfferFilter = {}): Promise<void> {
    return this.send(calls.declineInverseOffers(inverseOfferIds, filter));
  }

  /** A kill can be lost: repeat it until the task has ended. */
  kill(taskId: string, { agentId, graceMs }: { agentId?: string; graceMs?: number } = {}): Promise<void> {
    return this.send(calls.kill({ taskId, agentId }, graceMs));
  }

  /** For `acknowledge: 'manual'`. It does nothing for an update that needs no acknowledgement. */
  acknowledge(status: TaskStatus): Promise<void> {
    const call = calls.acknowledge(status);
    return call ? this.send(call) : NOTHING_TO_DO;
  }

  /** @internal Resolves when all have their replies. One that is lost is no error: its update comes again. */
  acknowledgeAll(statuses: TaskStatus[]): Promise<void> {
    return new Promise((resolve) => {
      let open = 1;
      const settle = (): void => (--open === 0 ? resolve() : undefined);
      for (const status of statuses) {
        const call = calls.acknowledge(status);
        if (!call || !this.session || !this.connected) continue;
        open++;
        this.session.send(call, settle);
      }
      settle();
    });
  }

  acknowledgeOperation(status: OperationStatus): Promise<void> {
    const call = calls.acknowledgeOperation(status);
    return call ? this.send(call) : NOTHING_TO_DO;
  }

  /** Asks for a status update on each of these tasks, or with none on all that the master knows. */
  reconcile(tasks: TaskAddress[] = []): Promise<void> {
    return sendInParts(tasks, (some) => this.send(calls.reconcile(some)));
  }

  reconcileOperations(operations: OperationAddress[] = []): Promise<void> {
    return this.send(calls.reconcileOperations(operations));
  }

  /** Mesos may drop a message without a word. */
  message(message: ExecutorMessage): Promise<void> {
    return this.send(calls.message(message));
  }

  /** Ends an executor and its tasks. */
  shutdown(executor: ExecutorAddress): Promise<void> {
    return this.send(calls.shutdown(executor));
  }

  /** Stops offers for these roles, or for all. It holds across reconnections, even if the call rejects. */
  suppress(roles?: string[]): Promise<void> {
    return this.call({ type: 'SUPPRESS', suppress: roles && { roles } });
  }

  /** Asks for offers again, and clears the filters of earlier declines. */
  revive(roles?: string[]): Promise<void> {
    return this.call({ type: 'REVIVE', revive: roles && { roles } });
  }

  /** A hint to the allocator. Mesos's own ignores it. */
  request(requests: Request[]): Promise<void> {
    return this.send({ type: 'REQUEST', request: { requests } });
  }

  /** Removes the framework, which kills all its tasks, and stops the driver. */
  async teardown(): Promise<void> {
    const removed = this.send({ type: 'TEARDOWN' }).then(() => void this.stop());
    this.tearingDown = removed.catch(() => (this.tearingDown = undefined));
    await removed;
    await this.join();
  }

  /** Changes roles, suppression or offer constraints. Unless the master refuses it, the change holds across reconnections. */
  async updateFramework(update: FrameworkUpdate): Promise<void> {
    const before = this.registration;
    const wanted = (this.registration = updated(before, update));
    try {
      await this.send({ type: 'UPDATE_FRAMEWORK', update_framework: restated(wanted) });
    } catch (error) {
      if (error instanceof MesosError && error.code === 'unreachable') throw error;
      // Only this change is taken back: later ones may have been made meanwhile.
      const keys = Object.keys(wanted) as (keyof typeof wanted)[];
      const untouched = keys.filter((key) => this.registration[key] === wanted[key]);
      this.registration = { ...this.registration, ...Object.fromEntries(untouched.map((key) => [key, before[key]])) };
      throw error;
    }
  }

  /** Any call but SUBSCRIBE. The framework's id is filled in. */
  call(call: scheduler.Call): Promise<void> {
    if (call.type === 'SUBSCRIBE') return Promise.reject(invalid('The driver subscribes by itself: call start().'));
    if (call.type === 'TEARDOWN') return this.teardown();
    if (call.update_framework) {
      const { framework_info, suppressed_roles = [], offer_constraints = {} } = call.update_framework;
      const framework = { ...framework_info, id: this.registration.framework.id };
      return this.updateFramework({ framework, suppressed: suppressed_roles, offerConstraints: offer_constraints });
    }
    this.registration = afterCall(this.registration, call);
    return this.send({ ...call });
  }

  private send(call: scheduler.Call): Promise<void> {
    return new Promise((resolve, reject) => {
      if (!this.session || !this.connected) {
        throw new MesosError('unreachable', `Cannot send ${call.type}: the framework is not subscribed.`);
      }
      if (call.accept) this.tracker?.accepting(call.accept);
      this.session.send(call, (error) => (error ? reject(error) : resolve()));
    });
  }
}
