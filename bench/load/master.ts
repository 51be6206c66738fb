// A master for a generated cluster of any size: the scheduler API, the operator API and two endpoints.
import type { Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';
import * as codecs from '../../src/generated/codecs.js';
import type { master, scheduler, TaskInfo } from '../../src/generated/types.js';
import { answerAsAgent } from './agents.js';
import { Allocator } from './allocator.js';
import { gauges, roles, schedule } from './answers.js';
import { OUR_FRAMEWORK_ID } from './cluster.js';
import { beginStream, chunkOf, nested, replyJson, replyProtobuf, unanswered, type Handler } from './http.js';
import { OUR_ROLE, type Ledger } from './ledger.js';
import { Listings } from './listings.js';
import * as messages from './messages.js';
import { amountsIn } from './resources.js';

/** A real master answers /metrics/snapshot at most twice a second. */
const BETWEEN_SNAPSHOTS_MS = 500;

export const schedulerEvent = (event: scheduler.Event): Uint8Array[] => chunkOf([codecs.scheduler_Event.encode(event)]);

export const operatorEvent = (event: master.Event): Uint8Array[] => chunkOf([codecs.master_Event.encode(event)]);

export const taskAdded = (task: messages.Task): Uint8Array[] =>
  operatorEvent({ type: 'TASK_ADDED', task_added: { task: messages.listedTask(task) } });

export class Master {
  readonly allocator: Allocator;
  readonly listings: Listings;
  scheduler: Socket | undefined;
  /** `backlog` has the events that wait for the end of the first one. */
  operator: { socket: Socket; backlog: Buffer[] | undefined } | undefined;
  subscriptions = 0;
  launches = 0;
  firstEventBytes = 0;
  /** How often each operator call was made, and each endpoint read. */
  readonly asked: Record<string, number> = {};
  /** The operator stream's first event waits for this. */
  gate: Promise<void> = Promise.resolve();
  onAcknowledged = (_update: number): void => {};
  onLaunched = (): void => {};
  private snapshotAt = 0;

  constructor(
    readonly ledger: Ledger,
    private readonly heartbeatSeconds: number,
    folder: string,
  ) {
    this.allocator = new Allocator(ledger, (event) => this.tell(chunkOf(event)));
    this.listings = new Listings(ledger, this.allocator, folder);
    const beat = (): void => this.tell(schedulerEvent({ type: 'HEARTBEAT' }), operatorEvent({ type: 'HEARTBEAT' }));
    setInterval(beat, heartbeatSeconds * 1000).unref();
  }

  tell(toScheduler: Uint8Array[], toOperator: Uint8Array[] = []): void {
    if (toScheduler.length > 0) this.scheduler?.write(Buffer.concat(toScheduler));
    if (toOperator.length === 0) return;
    if (this.operator?.backlog) this.operator.backlog.push(Buffer.concat(toOperator));
    else this.operator?.socket.write(Buffer.concat(toOperator));
  }

  readonly handle: Handler = (path, body, socket) => {
    if (path === '/api/v1/scheduler') return this.schedulerCall(body, socket);
    const agentId = /^\/agent\/(.+)\/api\/v1$/.exec(path)?.[1];
    if (agentId) replyProtobuf(socket, answerAsAgent(this.ledger, agentId, body));
    else this.operatorCall(path, body, socket);
    return false;
  };

  private operatorCall(path: string, body: Buffer, socket: Socket): void {
    const asked = path === '/api/v1' ? (codecs.master_Call.decode(body).type ?? 'UNKNOWN') : path;
    this.asked[asked] = (this.asked[asked] ?? 0) + 1;
    if (asked === 'SUBSCRIBE') void this.subscribeOperator(socket);
    else if (asked === '/metrics/snapshot') this.snapshot(socket);
    else if (asked === '/roles') replyJson(socket, roles(this.ledger, this.listings));
    else replyProtobuf(socket, this.answer(asked as master.Response.Type));
  }

  private snapshot(socket: Socket): void {
    this.snapshotAt = Math.max(performance.now(), this.snapshotAt + BETWEEN_SNAPSHOTS_MS);
    setTimeout(() => replyJson(socket, this.gauges()), this.snapshotAt - performance.now());
  }

  private gauges(): Record<string, number> {
    return gauges(this.ledger, this.listings, this.allocator.suppressed);
  }

  private answer(type: master.Response.Type): Uint8Array[] {
    const short = (response: master.Response = {}): Uint8Array[] => [
      codecs.master_Response.encode({ type, ...response }),
    ];
    switch (type) {
      case 'GET_AGENTS':
        return [...short(), ...nested(10, this.listings.agents())];
      case 'GET_FRAMEWORKS':
        return [...short(), ...nested(11, this.listings.frameworks())];
      case 'GET_EXECUTORS':
        return [...short(), ...nested(12, this.listings.executors)];
      case 'GET_METRICS':
        return short({
          get_metrics: { metrics: Object.entries(this.gauges()).map(([name, value]) => ({ name, value })) },
        });
      case 'GET_MASTER': {
        const { MASTER_INFO: info, STARTED_AT: time } = messages;
        return short({ get_master: { master_info: info, start_time: time, elected_time: time } });
      }
      case 'GET_VERSION':
        return short({ get_version: { version_info: { version: messages.VERSION } } });
      case 'GET_FLAGS':
        return short({ get_flags: {} });
      case 'GET_MAINTENANCE_SCHEDULE':
        return short({ get_maintenance_schedule: { schedule: schedule(this.ledger) } });
      case 'GET_MAINTENANCE_STATUS': {
        const machines = schedule(this.ledger).windows?.flatMap(({ machine_ids: ids = [] }) => ids);
        return short({ get_maintenance_status: { status: { draining_machines: machines?.map((id) => ({ id })) } } });
      }
      default:
        return unanswered(type);
    }
  }

  private async subscribeOperator(socket: Socket): Promise<void> {
    await this.gate;
    const { bytes, pieces } = this.listings.firstEvent(this.heartbeatSeconds);
    const operator: typeof this.operator = { socket, backlog: [] };
    this.operator = operator;
    this.firstEventBytes = bytes;
    beginStream(socket);
    // A subscriber may hang up at any time.
    await pipeline(pieces, socket, { end: false }).catch(() => {});
    for (const events of operator.backlog ?? []) socket.write(events);
    operator.backlog = undefined;
  }

  private schedulerCall(body: Buffer, socket: Socket): boolean {
    if (body.length > 16 && body.readUInt32BE(body.length - 8) === messages.UUID_MARK) {
      this.onAcknowledged(body.readUInt32BE(body.length - 4));
      return true;
    }
    const { allocator } = this;
    const call = codecs.scheduler_Call.decode(body);
    if (call.subscribe) this.subscribeScheduler(call.subscribe, socket);
    else if (call.update_framework) allocator.update(call.update_framework);
    else if (call.type === 'REVIVE') allocator.revive();
    else if (call.type === 'SUPPRESS') allocator.suppressed = true;
    else if (call.decline) allocator.takeBack(call.decline.offer_ids, call.decline.filters);
    else if (call.accept) this.accept(call.accept);
    else if (call.type === 'RECONCILE') this.reconcile(call.reconcile?.tasks);
    else if (call.type !== 'TEARDOWN') unanswered(String(call.type));
    return !call.subscribe;
  }

  private subscribeScheduler(subscribe: scheduler.Call.Subscribe, socket: Socket): void {
    beginStream(socket);
    this.scheduler = socket;
    this.subscriptions++;
    socket.once('close', () => this.scheduler === socket && this.allocator.disconnect());
    this.allocator.disconnect();
    this.allocator.update(subscribe);
    const id = { value: OUR_FRAMEWORK_ID };
    this.listings.framework = { ...subscribe.framework_info, id };
    const subscribed = {
      framework_id: id,
      heartbeat_interval_seconds: this.heartbeatSeconds,
      master_info: messages.MASTER_INFO,
    };
    this.tell(
      schedulerEvent({ type: 'SUBSCRIBED', subscribed }),
      this.listings
        .ourFramework()
        .flatMap((framework) => operatorEvent({ type: 'FRAMEWORK_ADDED', framework_added: { framework } })),
    );
    this.allocator.allocate();
  }

  private accept({ offer_ids: ids, filters, operations = [] }: scheduler.Call.Accept): void {
    const tasks = operations.flatMap(({ launch }) => launch?.task_infos ?? []).map((info) => this.launch(info));
    this.allocator.takeBack(ids, filters);
    if (this.operator) this.tell([], tasks.flatMap(taskAdded));
    this.onLaunched();
  }

  private launch({ task_id: id, name, agent_id: agentId, resources, labels, container }: TaskInfo): messages.Task {
    const agent = this.ledger.cluster.agentWithId(agentId.value);
    const use = { ...amountsIn(resources), role: OUR_ROLE, reserved: false };
    const task = messages.ourTask(this.launches++, { id: id.value, name, agent, use, labels, container });
    this.ledger.start(task);
    return task;
  }

  private reconcile(asked: scheduler.Call.Reconcile.Task[] | undefined): void {
    const { ours } = this.ledger;
    const tasks = asked?.flatMap(({ task_id: id }) => ours.get(id.value) ?? []) ?? [...ours.values()];
    this.tell(
      tasks.flatMap((task) => schedulerEvent({ type: 'UPDATE', update: { status: messages.reconciled(task) } })),
    );
  }
}
