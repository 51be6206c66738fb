// The load generator's process. The benchmark calls the functions of ORDERS over IPC.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { frameRecord } from '../../src/client/recordio.js';
import { scheduler_Event } from '../../src/generated/codecs.js';
import { serve } from './http.js';
import { Master, operatorEvent, schedulerEvent, times } from './master.js';
import * as messages from './messages.js';

const LIFE = ['TASK_STARTING', 'TASK_RUNNING', 'TASK_FINISHED'];
const OFFERS_PER_EVENT = 1000;
const UPDATES_PER_WRITE = 256;
const TICK_MS = 5;
/** A paced load waits while this many updates are unacknowledged. */
const MAX_UNACKNOWLEDGED = 20_000;

let master;
let tasksMade = 0;
let updatesMade = 0;
let acknowledged = 0;
let pacing = false;
/** When each update of a paced load was sent, by its number, until it is acknowledged. */
const sentAt = new Map();
let longestWaitMs = 0;
let onProgress = () => {};

const until = (condition) =>
  new Promise((resolve) => {
    onProgress = () => condition() && resolve();
    onProgress();
  });

function onAcknowledged(number) {
  acknowledged++;
  if (sentAt.has(number)) longestWaitMs = Math.max(longestWaitMs, performance.now() - sentAt.get(number));
  sentAt.delete(number);
  onProgress();
}

function makeTask(framework) {
  const number = tasksMade++;
  const id = `app-${number}.${(Math.imul(number, 0x9e3779b1) >>> 0).toString(16).padStart(10, '0')}`;
  return messages.newTask(id, `app-${number}`, number % master.agents, framework);
}

/** What one write tells the two streams. */
class News {
  scheduler = [];
  operator = [];

  added(task) {
    master.ours.set(task.id, task);
    if (!master.operator) return;
    this.operator.push(...operatorEvent({ type: 'TASK_ADDED', task_added: { task: messages.listedTask(task) } }));
  }

  updated(task, state) {
    task.state = state;
    if (state === 'TASK_FINISHED') master.ours.delete(task.id);
    const status = messages.status(task, state, ++updatesMade);
    if (pacing) sentAt.set(updatesMade, performance.now());
    this.scheduler.push(...schedulerEvent({ type: 'UPDATE', update: { status } }));
    if (!master.operator) return;
    const task_updated = { framework_id: task.framework, status, state };
    this.operator.push(...operatorEvent({ type: 'TASK_UPDATED', task_updated }));
  }
}

function encodeWrites(tasks, tell) {
  return times(Math.ceil(tasks.length / UPDATES_PER_WRITE), (write) => {
    const news = new News();
    for (const task of tasks.slice(write * UPDATES_PER_WRITE, (write + 1) * UPDATES_PER_WRITE)) tell(news, task);
    return [[Buffer.concat(news.scheduler)], news.operator.length > 0 ? [Buffer.concat(news.operator)] : []];
  });
}

/** Each step makes at least one update. */
const STEPS = {
  /** The tasks stay the same, and their health changes. */
  *health() {
    for (;;) {
      for (const task of master.ours.values()) {
        task.healthy = !task.healthy;
        yield (news) => news.updated(task, 'TASK_RUNNING');
      }
    }
  },
  /** The oldest task ends, and a new one takes its place. */
  *turnover() {
    for (const oldest of master.ours.values()) {
      yield (news) => {
        const task = makeTask(messages.OUR_FRAMEWORK);
        news.updated(oldest, 'TASK_FINISHED');
        news.added(task);
        for (const state of LIFE.slice(0, 2)) news.updated(task, state);
      };
    }
  },
};

let releaseState;

const ORDERS = {
  async listen(options) {
    master = new Master(options);
    master.onAcknowledged = onAcknowledged;
    master.onLaunched = () => onProgress();
    const server = serve(master.handle).listen(0, '127.0.0.1');
    await once(server, 'listening');
    return `http://127.0.0.1:${server.address().port}`;
  },

  /** A scheduler's stream as a file: an offer for each agent, then the life of each task. */
  record({ path, tasks }) {
    const offers = times(master.agents, (agent) => messages.offer(agent, agent));
    const records = [];
    const add = (event) => records.push(frameRecord(scheduler_Event.encode(event)));
    while (offers.length > 0) add({ type: 'OFFERS', offers: { offers: offers.splice(0, OFFERS_PER_EVENT) } });
    const made = times(tasks, () => makeTask(messages.OUR_FRAMEWORK));
    for (const state of LIFE) {
      for (const task of made) add({ type: 'UPDATE', update: { status: messages.status(task, state, ++updatesMade) } });
    }
    writeFileSync(path, Buffer.concat(records));
  },

  /** Tasks of our framework that it did not launch. */
  addTasks({ tasks }) {
    for (const task of times(tasks, () => makeTask(messages.OUR_FRAMEWORK))) master.ours.set(task.id, task);
  },

  /** Another framework's running tasks. The first event is encoded now, and kept back until `releaseState`. */
  holdState({ tasks, earlier }) {
    master.others = times(tasks, () => Object.assign(makeTask(messages.OTHER_FRAMEWORK), { state: 'TASK_RUNNING' }));
    const event = master.encodeState(earlier);
    const lastTask = master.others.at(-1).id;
    master.others = [];
    master.firstEvent = new Promise((resolve) => (releaseState = () => resolve(event)));
    return { lastTask, bytes: event.reduce((sum, piece) => sum + piece.length, 0) };
  },

  releaseState: () => releaseState(),

  subscriptions: () => master.subscriptions,

  launched: ({ tasks }) => until(() => master.ours.size >= tasks),

  someTask: () => [...master.ours.values()].map(({ id, name }) => ({ id, name })).at(master.ours.size / 2),

  /** Takes every task through these states, as fast as they are acknowledged. All is encoded first. */
  async flood({ states }) {
    const tasks = [...master.ours.values()];
    const writes = states.flatMap((state) =>
      encodeWrites(tasks, (news, task) => {
        if (task.state === 'TASK_STAGING') news.added(task);
        news.updated(task, state);
      }),
    );
    const [startedAt, usedBefore] = [performance.now(), process.cpuUsage()];
    for (const write of writes) {
      master.tell(...write);
      // Neither stream runs ahead of the other, so the operator's events are paid for within the time.
      for (const socket of [master.scheduler, master.operator])
        if (socket?.writableNeedDrain) await once(socket, 'drain');
    }
    await until(() => acknowledged >= updatesMade);
    const { user, system } = process.cpuUsage(usedBefore);
    const ms = performance.now() - startedAt;
    return { perSecond: (tasks.length * states.length * 1000) / ms, generatorShare: (user + system) / 1000 / ms };
  },

  /** Sends updates at a steady rate, until there were `updates` of them or `stopPacing` is called. */
  async pace({ kind, perSecond, updates = Infinity }) {
    const steps = STEPS[kind]();
    const [startedAt, before] = [performance.now(), updatesMade];
    for (pacing = true; pacing && updatesMade - before < updates; await sleep(TICK_MS)) {
      const due = before + Math.min(updates, ((performance.now() - startedAt) * perSecond) / 1000);
      const news = new News();
      while (updatesMade < Math.min(due, acknowledged + MAX_UNACKNOWLEDGED)) steps.next().value(news);
      master.tell(news.scheduler, news.operator);
    }
    pacing = false;
    await until(() => acknowledged >= updatesMade);
    return { perSecond: ((updatesMade - before) * 1000) / (performance.now() - startedAt) };
  },

  stopPacing: () => void (pacing = false),

  /** The longest that a paced update has waited for its acknowledgement, since this was last asked. */
  longestWait() {
    const [oldest = performance.now()] = sentAt.values();
    const ms = Math.max(longestWaitMs, performance.now() - oldest);
    longestWaitMs = 0;
    return ms;
  },
};

process.on('message', async ({ id, order, input }) => process.send({ id, output: await ORDERS[order](input) }));
process.on('disconnect', () => process.exit(0));
