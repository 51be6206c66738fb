// What the benchmark can ask of the load generator.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { frameRecord } from '../../src/client/recordio.js';
import { scheduler_Event } from '../../src/generated/codecs.js';
import type { scheduler, TaskState } from '../../src/generated/types.js';
import { Cluster, MASTER_ID, times } from './cluster.js';
import { serve } from './http.js';
import { Ledger } from './ledger.js';
import { Master } from './master.js';
import { runningTask } from './messages.js';
import { Updates, type Pace, type Waits } from './updates.js';

const OFFERS_PER_EVENT = 1000;

export interface LoadOptions {
  agents: number;
  /** Those of the other frameworks. */
  tasks: number;
  heartbeatSeconds?: number;
  /** For files that generators share. */
  folder: string;
}

export interface Counts {
  offers: number;
  subscriptions: number;
  firstEventBytes: number;
  asked: Record<string, number>;
}

export class Orders {
  private readonly updates: Updates;
  private openGate = (): void => {};

  private constructor(private readonly master: Master) {
    this.updates = new Updates(master);
  }

  static async listen({ agents, tasks, heartbeatSeconds = 15, folder }: LoadOptions): Promise<Orders> {
    const server = serve((...request) => master.handle(...request)).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const ledger = new Ledger(new Cluster(agents, tasks), (server.unref().address() as AddressInfo).port);
    const master = new Master(ledger, heartbeatSeconds, folder);
    return new Orders(master);
  }

  url(): string {
    return `http://127.0.0.1:${this.master.ledger.port}`;
  }

  /** Must come before the first operator subscription. */
  prepare(): void {
    this.master.listings.prepare();
    this.master.allocator.prepare();
  }

  /** A scheduler's stream as a file: an offer for each agent, then the life of each of `tasks`. */
  record(path: string, tasks: number): void {
    const { allocator, ledger } = this.master;
    const offers = ledger.cluster.agents.map((agent) => allocator.describe(`${MASTER_ID}-O${agent.number}`, agent));
    const records: Buffer[] = [];
    const add = (event: scheduler.Event): unknown => records.push(frameRecord(scheduler_Event.encode(event)));
    while (offers.length > 0) add({ type: 'OFFERS', offers: { offers: offers.splice(0, OFFERS_PER_EVENT) } });
    const made = times(tasks, () => this.updates.makeTask());
    for (const state of ['TASK_STARTING', 'TASK_RUNNING', 'TASK_FINISHED'] as const) {
      for (const task of made) add({ type: 'UPDATE', update: { status: this.updates.nextStatus(task, state) } });
    }
    writeFileSync(path, Buffer.concat(records));
  }

  /** Keeps the operator stream's first event back, until `releaseState`. Gives the id of its last running task. */
  holdState(): string {
    this.master.gate = new Promise((resolve) => (this.openGate = resolve));
    const { cluster } = this.master.ledger;
    const tasks = cluster.agents.slice(-1).flatMap((agent) => cluster.tasksOn(agent));
    return tasks.map(runningTask).at(-1)?.id ?? '';
  }

  releaseState(): void {
    this.openGate();
  }

  counts(): Counts {
    const { allocator, subscriptions, firstEventBytes, asked } = this.master;
    return { offers: allocator.offersSent, subscriptions, firstEventBytes, asked };
  }

  launched(tasks: number): Promise<void> {
    return this.updates.until(() => this.master.launches >= tasks);
  }

  someTask(): { id: string; name: string } {
    const { ours } = this.master.ledger;
    const { id = '', name = '' } = [...ours.values()].at(ours.size / 2) ?? {};
    return { id, name };
  }

  addTasks(count: number): void {
    this.updates.addTasks(count);
  }

  flood(states: TaskState[]): ReturnType<Updates['flood']> {
    return this.updates.flood(states);
  }

  pace(pace: Pace): Promise<number> {
    return this.updates.pace(pace);
  }

  stopPacing(): void {
    this.updates.stopPacing();
  }

  waits(): Waits {
    return this.updates.waits();
  }
}
