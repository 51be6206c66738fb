// A master with no agents behind it: the scheduler API, the operator API and the gauges, for a cluster of any size.
import protobuf from 'protobufjs/minimal.js';
import * as codecs from '../../src/generated/codecs.js';
import { beginStream, chunkOf, PROTOBUF, reply } from './http.js';
import * as messages from './messages.js';

const PART_ITEMS = 1000;

export const schedulerEvent = (event) => chunkOf(codecs.scheduler_Event.encode(event));
export const operatorEvent = (event) => chunkOf(codecs.master_Event.encode(event));
export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** A message as one field of another, without copying its pieces. */
function nested(field, pieces) {
  const length = pieces.reduce((sum, piece) => sum + piece.length, 0);
  const head = protobuf.Writer.create().uint32((field << 3) | 2);
  return [head.uint32(length).finish(), ...pieces];
}

const inParts = (items, encode) =>
  times(Math.ceil(items.length / PART_ITEMS), (part) =>
    encode(items.slice(part * PART_ITEMS, (part + 1) * PART_ITEMS)),
  );

export class Master {
  /** The live tasks, oldest first. */
  ours = new Map();
  others = [];
  scheduler;
  operator;
  subscriptions = 0;
  /** The operator stream's first event waits for this, which may give the event ready encoded. */
  firstEvent = Promise.resolve();
  onAcknowledged = () => {};
  onLaunched = () => {};
  #offersMade = 0;
  #usedAgents = new Set();

  constructor({ agents, heartbeatSeconds = 15 }) {
    this.agents = agents;
    messages.divideAgents(agents);
    this.heartbeatSeconds = heartbeatSeconds;
    setInterval(() => {
      this.tell(schedulerEvent({ type: 'HEARTBEAT' }), operatorEvent({ type: 'HEARTBEAT' }));
    }, heartbeatSeconds * 1000);
  }

  tell(toScheduler, toOperator = []) {
    if (toScheduler.length > 0) this.scheduler?.write(Buffer.concat(toScheduler));
    if (toOperator.length > 0) this.operator?.write(Buffer.concat(toOperator));
  }

  handle = (path, body, socket) => {
    if (path === '/api/v1/scheduler') return this.#schedulerCall(body, socket);
    if (path === '/api/v1') void this.#operatorCall(codecs.master_Call.decode(body), socket);
    else reply(socket, 'application/json', JSON.stringify(this.#gauges()));
    return false;
  };

  encodeState(earlier = ['TASK_STARTING']) {
    const { master_Response_GetTasks: Tasks, master_Response_GetAgents: Agents } = codecs;
    const frameworks = [
      ...(this.others.length > 0 ? [messages.listedFramework(messages.OTHER_FRAMEWORK, 'marathon')] : []),
      ...(this.subscriptions > 0 ? [messages.listedFramework(messages.OUR_FRAMEWORK, 'mesos-ts')] : []),
    ];
    const tasks = inParts([...this.others, ...this.ours.values()], (part) =>
      Tasks.encode({ tasks: part.map((task) => messages.listedTask(task, earlier)) }),
    );
    const agents = inParts(times(this.agents, Number), (part) =>
      Agents.encode({ agents: part.map(messages.listedAgent) }),
    );
    const state = [
      ...nested(1, tasks),
      ...nested(3, [codecs.master_Response_GetFrameworks.encode({ frameworks })]),
      ...nested(4, agents),
    ];
    const interval = codecs.master_Event_Subscribed.encode({ heartbeat_interval_seconds: this.heartbeatSeconds });
    return [codecs.master_Event.encode({ type: 'SUBSCRIBED' }), ...nested(2, [...nested(1, state), interval])];
  }

  #gauges() {
    const counts = { connected: this.agents, active: this.agents, disconnected: 0, inactive: 0, unreachable: 0 };
    const gauges = Object.entries(counts).map(([name, count]) => [`master/slaves_${name}`, count]);
    return { 'master/elected': 1, ...Object.fromEntries(gauges) };
  }

  async #operatorCall({ type }, socket) {
    if (type === 'SUBSCRIBE') {
      const event = (await this.firstEvent) ?? this.encodeState();
      beginStream(socket);
      for (const piece of chunkOf(...event)) socket.write(piece);
      this.operator = socket;
      return;
    }
    const answer = {
      GET_AGENTS: () => ({ get_agents: { agents: times(this.agents, messages.listedAgent) } }),
      GET_MASTER: () => ({ get_master: { master_info: messages.MASTER_INFO } }),
    }[type];
    reply(socket, PROTOBUF, codecs.master_Response.encode({ type, ...answer?.() }));
  }

  #schedulerCall(body, socket) {
    if (body.length > 16 && body.readUInt32BE(body.length - 8) === messages.UUID_MARK) {
      this.onAcknowledged(body.readUInt32BE(body.length - 4));
      return true;
    }
    const call = codecs.scheduler_Call.decode(body);
    if (call.type === 'SUBSCRIBE') this.#subscribe(socket);
    else if (call.type === 'REVIVE') this.#offerUnusedAgents();
    else if (call.type === 'ACCEPT') this.#launch(call.accept.operations.flatMap(({ launch }) => launch.task_infos));
    else if (call.type === 'RECONCILE') this.#reconcile(call.reconcile.tasks);
    return call.type !== 'SUBSCRIBE';
  }

  #subscribe(socket) {
    beginStream(socket);
    this.scheduler = socket;
    this.subscriptions++;
    const subscribed = {
      framework_id: messages.OUR_FRAMEWORK,
      heartbeat_interval_seconds: this.heartbeatSeconds,
      master_info: messages.MASTER_INFO,
    };
    const framework = messages.listedFramework(messages.OUR_FRAMEWORK, 'mesos-ts');
    this.tell(
      schedulerEvent({ type: 'SUBSCRIBED', subscribed }),
      operatorEvent({ type: 'FRAMEWORK_ADDED', framework_added: { framework } }),
    );
  }

  /** One event for them all, as one round of a real allocator gives. */
  #offerUnusedAgents() {
    const unused = times(this.agents, Number).filter((agent) => !this.#usedAgents.has(agent));
    const offers = unused.map((agent) => messages.offer(agent, this.#offersMade++));
    if (offers.length > 0) this.tell(schedulerEvent({ type: 'OFFERS', offers: { offers } }));
  }

  #launch(infos) {
    for (const { task_id: id, name, agent_id: agentId } of infos) {
      const agent = messages.agentNumber(agentId);
      this.#usedAgents.add(agent);
      this.ours.set(id.value, messages.newTask(id.value, name, agent, messages.OUR_FRAMEWORK));
    }
    this.onLaunched();
  }

  #reconcile(asked) {
    const tasks = asked?.flatMap(({ task_id: id }) => this.ours.get(id.value) ?? []) ?? [...this.ours.values()];
    this.tell(
      tasks.flatMap((task) => schedulerEvent({ type: 'UPDATE', update: { status: messages.reconciled(task) } })),
    );
  }
}
