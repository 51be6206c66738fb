// Status updates of our tasks, in a flood or at a steady pace, and the wait for their acknowledgements.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TaskState, TaskStatus } from '../../src/generated/types.js';
import { percentile } from '../figures.js';
import { cycle, hash, times } from './cluster.js';
import { OUR_ROLE } from './ledger.js';
import { operatorEvent, schedulerEvent, taskAdded, type Master } from './master.js';
import * as messages from './messages.js';

const UPDATES_PER_WRITE = 256;
const TICK_MS = 5;
/** A paced load waits while this many updates are unacknowledged. */
const MAX_UNACKNOWLEDGED = 20_000;
const SMALL = { cpus: 0.01, mem: 32, disk: 0, role: OUR_ROLE, reserved: false };

/** What one write tells the two streams. */
type News = [scheduler: Uint8Array[], operator: Uint8Array[]];

export interface Pace {
  /** `health`: the tasks stay, and their health changes. `turnover`: the oldest ends as each new one starts. */
  kind: 'health' | 'turnover';
  perSecond: number;
  updates?: number;
}

export interface Waits {
  longest: number;
  /** The 95th percentile. */
  slow: number;
}

export class Updates {
  private tasksMade = 0;
  private made = 0;
  private acknowledged = 0;
  private pacing = false;
  /** When each update of a paced load was sent, by its number, until it is acknowledged. */
  private readonly sentAt = new Map<number, number>();
  private readonly waitsMs: number[] = [];
  private onProgress = (): void => {};

  constructor(private readonly master: Master) {
    master.onLaunched = () => this.onProgress();
    master.onAcknowledged = (number) => {
      this.acknowledged++;
      const sentAt = this.sentAt.get(number);
      if (sentAt !== undefined) this.waitsMs.push(performance.now() - sentAt);
      this.sentAt.delete(number);
      this.onProgress();
    };
  }

  until(condition: () => boolean): Promise<void> {
    return new Promise((resolve) => {
      this.onProgress = () => condition() && resolve();
      this.onProgress();
    });
  }

  /** A task of our framework that it did not launch. */
  makeTask(): messages.Task {
    const number = this.tasksMade++;
    const name = `app-${number}`;
    const id = `${name}.${hash(number, 20).toString(16).padStart(10, '0')}`;
    return messages.ourTask(number, { id, name, agent: cycle(this.master.ledger.cluster.agents, number), use: SMALL });
  }

  nextStatus(task: messages.Task, state: TaskState): TaskStatus {
    return messages.status(task, state, ++this.made);
  }

  addTasks(count: number): void {
    const news: News = [[], []];
    for (let added = 0; added < count; added++) this.add(news);
    this.master.tell(...news);
  }

  /** Takes every task through these states, as fast as they are acknowledged. All is encoded first. */
  async flood(states: TaskState[]): Promise<{ perSecond: number; generatorPercent: number }> {
    const { master } = this;
    const tasks = [...master.ledger.ours.values()];
    const writes = states.flatMap((state) =>
      times(Math.ceil(tasks.length / UPDATES_PER_WRITE), (write): News => {
        const news: News = [[], []];
        for (const task of tasks.slice(write * UPDATES_PER_WRITE, (write + 1) * UPDATES_PER_WRITE))
          this.update(news, task, state);
        return [[Buffer.concat(news[0])], [Buffer.concat(news[1])]];
      }),
    );
    const [startedAt, usedBefore] = [performance.now(), process.cpuUsage()];
    for (const write of writes) {
      master.tell(...write);
      // Neither stream runs ahead of the other, so the operator's events are paid for within the time.
      for (const socket of [master.scheduler, master.operator?.socket])
        if (socket?.writableNeedDrain) await once(socket, 'drain');
    }
    await this.until(() => this.acknowledged >= this.made);
    const { user, system } = process.cpuUsage(usedBefore);
    const ms = performance.now() - startedAt;
    return { perSecond: (tasks.length * states.length * 1000) / ms, generatorPercent: (user + system) / 10 / ms };
  }

  /** Sends updates at a steady rate, until there were `updates` of them or `stopPacing` is called. Gives the rate that it kept. */
  async pace({ kind, perSecond, updates = Infinity }: Pace): Promise<number> {
    const tasks = this.inTurn();
    const [startedAt, before] = [performance.now(), this.made];
    for (this.pacing = true; this.pacing && this.made - before < updates; await sleep(TICK_MS)) {
      const due = before + Math.min(updates, ((performance.now() - startedAt) * perSecond) / 1000);
      const news: News = [[], []];
      while (this.made < Math.min(due, this.acknowledged + MAX_UNACKNOWLEDGED)) {
        const task = tasks.next().value;
        if (kind === 'health') this.health(news, task);
        else this.turnover(news, task);
      }
      this.master.tell(...news);
    }
    this.pacing = false;
    const kept = ((this.made - before) * 1000) / (performance.now() - startedAt);
    await this.until(() => this.acknowledged >= this.made);
    return kept;
  }

  stopPacing(): void {
    this.pacing = false;
  }

  /** How long the paced updates have waited for their acknowledgements, since this was last asked. */
  waits(): Waits {
    const now = performance.now();
    const all = [...this.waitsMs.splice(0), ...[...this.sentAt.values()].map((sentAt) => now - sentAt), 0];
    return { longest: all.reduce((most, ms) => Math.max(most, ms)), slow: percentile(all, 0.95) };
  }

  private *inTurn(): Generator<messages.Task, never> {
    for (;;) yield* this.master.ledger.ours.values();
  }

  private health(news: News, task: messages.Task): void {
    task.healthy = !task.healthy;
    this.update(news, task, 'TASK_RUNNING');
  }

  private turnover(news: News, oldest: messages.Task): void {
    this.update(news, oldest, 'TASK_FINISHED');
    const task = this.add(news);
    for (const state of ['TASK_STARTING', 'TASK_RUNNING'] as const) this.update(news, task, state);
  }

  private add([, operator]: News): messages.Task {
    const task = this.makeTask();
    this.master.ledger.start(task);
    if (this.master.operator) operator.push(...taskAdded(task));
    return task;
  }

  private update([scheduler, operator]: News, task: messages.Task, state: TaskState): void {
    task.state = state;
    if (state === 'TASK_FINISHED') this.master.ledger.end(task);
    const status = this.nextStatus(task, state);
    if (this.pacing) this.sentAt.set(this.made, performance.now());
    scheduler.push(...schedulerEvent({ type: 'UPDATE', update: { status } }));
    if (!this.master.operator) return;
    const updated = { framework_id: { value: task.frameworkId }, status, state };
    operator.push(...operatorEvent({ type: 'TASK_UPDATED', task_updated: updated }));
  }
}
