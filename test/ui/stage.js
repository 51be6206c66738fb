// The whole UI in this process, with a daemon that only records what it is asked, and a clock that the test moves.
import { setImmediate as turn } from 'node:timers/promises';
import { ACTIONS } from '../../src/rpc/actions.js';
import { App } from '../../src/ui/app.js';
import { composeScreen } from '../../src/ui/draw/screen.js';
import { History } from '../../src/ui/history.js';
import { Input } from '../../src/ui/input.js';
import { defaultSettings } from '../../src/ui/load-settings.js';
import { keyReader } from '../../src/ui/terminal/keyboard.js';
import { MemoryLog } from '../support/logs.js';

const time = '2026-01-01T00:00:00.000Z';
const resources = { cpus: 4, mem: 4096 };
const place = { agent_id: 'S1', hostname: 'a1' };
const ours = { framework_id: 'F1', framework: 'ours' };

export const taskRow = (name, more) => ({
  id: `${name}.1`,
  name,
  state: 'TASK_RUNNING',
  ended: false,
  ...place,
  ...ours,
  resources,
  ports: [],
  exit_code: null,
  healthy: null,
  hears_messages: true,
  created_at: time,
  ...more,
});

// prettier-ignore
const rowsOfEveryView = () => ({
  offers: [{ id: 'O1', ...place, role: '*', resources, resources_by_role: { '*': resources }, attributes: {},
    expires_at: time, maintenance_at: null }],
  tasks: [taskRow('web')],
  events: [{ seq: 1, time, type: 'error', message: 'trouble' }],
  agents: [{ id: 'S1', hostname: 'a1', state: 'active', resources, used: {}, attributes: {}, tasks: 1, lost_at: null,
    maintenance_at: null }],
  messages: [{ seq: 2, time, direction: 'received', task_id: 'web.1', name: 'web', agent_id: 'S1', executor_id: 'E1',
    size: 2, text: 'hi', base64: null }],
  jobs: [{ name: 'web', state: 'running', instances: 2, queued: 0, running: 2, unreachable: 0, finished: 0, failed: 0,
    waiting_for: null, failure: null, submitted_at: time }],
  frameworks: [{ id: 'F1', name: 'ours', roles: ['*'], connected: true, user: 'me', tasks: 1, used: {}, ours: true }],
  preemptions: [{ id: 'P1', kind: 'negotiable', cause: 'maintenance', ...place, task_ids: [], task_names: ['web'],
    resources, deadline: null, answer: null, done: false }],
  losses: [{ id: 'L1', lost_at: time, returned_at: time, state: 'back', count: 1, agents: [{ id: 'S1', hostname: 'a1' }],
    shared: null, task_count: 0, tasks: [], note: null }],
  executors: [{ id: 'E1', name: null, ...place, ...ours, tasks: 1 }],
});

// prettier-ignore
const status = { connected: true, subscription: 'connected', cluster: 'live', framework_id: 'F1', paused: false,
  agents: 1, offers: 1, available: {}, tasks: {}, preemptions: [] };

function textOf(row) {
  const props = Array.isArray(row) ? { line: row } : row.props;
  const spans = [props.line, props.left, props.right].flatMap((line) => line ?? []);
  return `${props.title ?? ''}${spans.map((span) => span.text).join('')}`;
}

/** The test must have mocked `setTimeout`. */
export class Stage {
  rows = rowsOfEveryView();
  /** Whatever would have changed the cluster, as `[name, input]`. */
  changes = [];
  /** The names that were asked about, as `[what, name]`. */
  reads = [];
  /** Actions that ask although the table of actions does not say so, as when tasks would die. */
  alsoAsks = [];
  left = false;
  #now = 0;

  constructor(timers) {
    this.timers = timers;
    const terminal = { taken: true, size: { width: 100, height: 40 }, copy() {}, lend: (work) => work() };
    const quit = () => (this.left = true);
    const surroundings = {
      settings: defaultSettings(),
      history: new History(),
      terminal,
      redraw() {},
      quit,
      now: () => this.#now,
    };
    this.app = new App({ host: this.#host(), ...surroundings });
    this.app.cluster.status = { ...status };
    for (const pane of Object.values(this.app.panes)) pane.load();
    this.input = new Input(this.app);
    this.read = keyReader((keys) => this.input.take(keys));
  }

  #host() {
    const plan = async (_, input) => ({ question: 'Sure?', details: [], tasks: [], mustType: null, input });
    const act = async (name, input, { confirm }) => {
      const asks = ACTIONS[name].asks(input) || this.alsoAsks.includes(name);
      if (asks && (await confirm(await plan(name, input))) === false) throw new Error('Nothing was done.');
      this.changes.push([name, input]);
      return { message: 'Done.', task: taskRow('new'), deliveries: [] };
    };
    const list = async ({ view }) => {
      const rows = this.rows[view] ?? [];
      return { rows, keys: rows.map((row) => String(row.id ?? row.seq ?? row.name)), offset: 0, total: rows.length };
    };
    const query = (what, { name, task }) => (this.reads.push([what, name ?? task]), new Promise(() => {}));
    return {
      daemon: { target: { cluster: 'local', framework: 'ours', readOnly: false }, plan, act, list, query },
      followLogs: async ({ tasks }) => {
        this.reads.push(['logs', tasks?.names[0]]);
        return { logs: [new MemoryLog('started\nthe Proxy is up\nstopped\n')], leftOut: 0 };
      },
      switchIn: () => undefined,
      listFiles: async () => [],
      runInTerminal: async (args) => (this.changes.push(['shell', args]), 0),
      runCommand: async (line, { write }) => {
        if (line === 'tasks') write('first line\nsecond line\n');
        else this.changes.push(['command', line]);
        return 0;
      },
    };
  }

  /** Lets promises settle, and marks as drawn what a frame would. Whole frames would make the properties slow. */
  async settle() {
    await turn();
    this.input.drain();
    this.app.dialog?.lines(80, 20);
    this.app.pane?.drawn(this.#now);
  }

  get text() {
    return composeScreen(this.app, this.app.terminal.size, Date.now()).rows.map(textOf).join('\n');
  }

  async wait(ms) {
    this.#now += ms;
    this.timers.tick(ms);
    await this.settle();
  }

  /** Types the keys `gapMs` apart, or with 0 in one read. */
  async type(keys, gapMs = 0) {
    for (const part of gapMs === 0 ? [keys] : keys) {
      await this.wait(gapMs);
      this.read(Buffer.from(part));
      await this.settle();
    }
  }

  /** Each argument is typed at once, with time to think before and after it. */
  async press(...parts) {
    for (const part of parts) {
      await this.wait(1000);
      await this.type(part);
    }
    await this.wait(1000);
    await this.settle();
  }

  /** The daemon's rows of a view change. No frame is drawn. */
  async change(view, rows) {
    this.rows[view] = rows;
    this.app.panes[view].load();
    await turn();
  }
}
