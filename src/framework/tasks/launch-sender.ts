// Sends stored launches to the master, once each, and takes back those that it refuses.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { hasStatus, isTooLarge, outcomeOf } from '../../client/outcome.js';
import type { SchedulerDriver } from '../../client/scheduler/driver.js';
import { formatBytes } from '../../mesos/sizes.js';
import { messageOf } from '../../util/errors.js';
import type { Slot } from '../placement/slots.js';
import { refusedAgain, type Refusal } from '../refusals.js';
import type { Job, OwnTask } from '../state/state.js';
import type { Store } from '../store.js';
import type { Subscription } from '../subscription.js';
import { joinLaunches, sizeOf, type Launch, type LaunchBuilder, type PlannedInstance } from './launch-builder.js';

/** Accepts go out in batches, and the next is built while the master works on those before it. */
const BATCH = 32;
const BATCHES_UNDER_WAY = 4;

interface PlannedAccept {
  offerIds: string[];
  instances: PlannedInstance[];
}

const tasksOf = (instances: PlannedInstance[]): OwnTask[] => instances.flatMap(({ tasks }) => tasks);

const isKilled = ({ tasks }: PlannedInstance): boolean => tasks.some(({ kill }) => kill);

export class LaunchSender {
  /** Tasks whose accept may yet reach the master. To ask about one, or to kill it, could get a false "never ran". */
  readonly unsettled = new Set<string>();
  /** Tasks whose accept failed in a way that leaves open whether the master has it. */
  readonly doubted = new WeakSet<OwnTask>();
  /** By job, so that one that a gateway dislikes holds up no other. */
  readonly refusals = new WeakMap<Job, Refusal>();
  /** Half the size of the smallest accept that was too large. */
  private maxBytes = Infinity;
  private readonly instanceBytes = new WeakMap<Job, number>();

  constructor(
    private readonly store: Store,
    private readonly subscription: Pick<Subscription, 'driver' | 'decline'>,
    private readonly builder: Pick<LaunchBuilder, 'build'>,
    /** Called when a launch's fate is unknown, and can now be settled by asking. */
    private readonly onDoubt: (tasks: OwnTask[]) => void,
  ) {}

  /** How many of the job's instances one accept can hold, as far as is known. */
  instancesPerAccept(job: Job): number {
    return Math.max(1, Math.floor(this.maxBytes / (this.instanceBytes.get(job) ?? 1)));
  }

  sendWhenStored(launches: Map<Slot, PlannedInstance[]>): void {
    const { driver } = this.subscription;
    for (const instances of launches.values())
      for (const { tasks } of instances) for (const { id } of tasks) this.unsettled.add(id);
    // The slots, with all that was offered, need not wait too.
    const accepts = Array.from(launches, ([{ offerIds }, instances]) => ({ offerIds, instances }));
    this.store.journal.afterStored(() => void this.sendAll(driver, accepts));
  }

  private async sendAll(driver: SchedulerDriver | undefined, accepts: PlannedAccept[]): Promise<void> {
    const underWay: Promise<unknown>[] = [];
    while (accepts.length > 0) {
      underWay.push(Promise.all(accepts.splice(0, BATCH).map((accept) => this.send(driver, accept))));
      if (underWay.length === BATCHES_UNDER_WAY) await underWay.shift();
      await nextTurn();
    }
  }

  private async send(driver: SchedulerDriver | undefined, { offerIds, instances }: PlannedAccept): Promise<void> {
    const launches: Launch[] = [];
    for (const instance of instances) {
      if (!driver || isKilled(instance)) this.withdraw(instance);
      else
        await this.builder.build(instance).then(
          (launch) => launches.push(launch),
          (error: unknown) => this.fail(instance, messageOf(error)),
        );
    }
    const doubted = tasksOf(driver ? await this.accept(driver, offerIds, this.stillWanted(instances, launches)) : []);
    for (const { tasks } of instances) for (const { id } of tasks) this.unsettled.delete(id);
    for (const task of doubted) this.doubted.add(task);
    if (doubted.length > 0) this.onDoubt(doubted);
  }

  /** A kill may have come while files were served. And a new shared executor's resources go with its first task. */
  private stillWanted(planned: PlannedInstance[], launches: Launch[]): Launch[] {
    const leftOut = planned.filter((instance) => isKilled(instance) || instance.tasks.some(({ ended }) => ended));
    const unpaid = new Set(leftOut.filter(({ share }) => share.executor).map(({ main }) => main.executorId));
    return launches.filter(({ instance }) => {
      const wanted = !isKilled(instance) && !unpaid.has(instance.main.executorId);
      if (!wanted) this.withdraw(instance);
      return wanted;
    });
  }

  /** Gives the instances whose fate is unknown. */
  private async accept(driver: SchedulerDriver, offerIds: string[], all: Launch[]): Promise<PlannedInstance[]> {
    const launches = this.cutToSize(all);
    const instances = launches.map(({ instance }) => instance);
    try {
      // With no filter, what is left of the offer comes straight back for the next task.
      await driver.accept(offerIds, joinLaunches(launches), { refuseMs: 0 });
      for (const { job } of instances) this.refusals.delete(job);
      return [];
    } catch (error) {
      const [first] = launches;
      if (isTooLarge(error) && launches.length > 1) {
        this.maxBytes = Math.min(this.maxBytes, launches.reduce((sum, launch) => sum + sizeOf(launch), 0) / 2);
        return this.accept(driver, offerIds, launches);
      }
      if (isTooLarge(error) && first) {
        const size = `At ${formatBytes(sizeOf(first))}, it is too large to launch even alone.`;
        this.fail(first.instance, `${size} ${error.message} Shorten its env, input or command, or raise that limit.`);
      } else if (hasStatus(error)) {
        for (const { job } of instances)
          this.refusals.set(job, refusedAgain(this.refusals.get(job), error, Date.now()));
      }
      const refused = outcomeOf(error) === 'refused';
      if (refused) for (const instance of instances) this.withdraw(instance);
      // Once its offers are declined, or their subscription is over, an accept that was only delayed can launch nothing.
      await this.subscription.decline(offerIds, 0);
      return refused ? [] : instances;
    }
  }

  /** An offer can be accepted only once, so what does not fit waits for the next. */
  private cutToSize(launches: Launch[]): Launch[] {
    if (this.maxBytes === Infinity) return launches;
    let bytes = 0;
    return launches.filter((launch, position) => {
      this.instanceBytes.set(launch.instance.job, sizeOf(launch));
      bytes += sizeOf(launch);
      const fits = position === 0 || bytes <= this.maxBytes;
      if (!fits) this.withdraw(launch.instance);
      return fits;
    });
  }

  /** Somebody waits to see the end of a task that was killed, so that one stays on record. */
  private withdraw(instance: PlannedInstance): void {
    const { tasks } = instance;
    const end = isKilled(instance)
      ? { state: 'TASK_KILLED', message: 'Killed before it was launched' }
      : { state: 'TASK_DROPPED', reason: 'REASON_INVALID_OFFERS', withdrawn: true };
    for (const { id, ended } of tasks.toReversed()) if (!ended) this.store.record({ kind: 'update', id, ...end });
  }

  private fail({ tasks }: PlannedInstance, message: string): void {
    for (const { id } of tasks)
      this.store.record({ kind: 'update', id, state: 'TASK_ERROR', reason: 'REASON_TASK_INVALID', message });
  }
}
