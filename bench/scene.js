// A load generator, and the real CLI and daemon in a home of their own.
import { fork } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive, waitFor } from '../test/support/wait.js';
import { BIN, ENV, run, scratch, timed } from './processes.js';

const PATIENCE_MS = 300_000;

const open = new Set();

export const closeScenes = () => Promise.all([...open].map((scene) => scene.close()));

export class Scene {
  home = mkdtempSync(join(scratch, 'home-'));
  /** The daemon's. */
  pid;
  /** Called when the scene closes, the last one first. */
  cleanUps = [];
  #generator = fork(join(import.meta.dirname, 'load/main.js'), {
    execArgv: ['--import=tsx', '--max-old-space-size=4096'],
    env: ENV,
  });
  #orders = [];

  /** `options` are the master's, and `env` is for the programs. The scene lasts as long as `work`. */
  static async with({ env, ...options }, work) {
    const scene = new Scene();
    try {
      scene.url = await scene.order('listen', options);
      scene.env = { ...ENV, ...env, MESOS_TS_HOME: scene.home, MESOS_MASTER: scene.url };
      return await work(scene);
    } finally {
      await scene.close();
    }
  }

  /** A daemon that has launched a job of this size, all of it running. */
  static withJob(size, work) {
    return Scene.with({ agents: size.agents }, async (scene) => {
      await scene.start();
      await scene.place(size.tasks);
      await scene.advance('STARTING', 'RUNNING');
      return work(scene);
    });
  }

  constructor() {
    open.add(this);
    this.#generator.on('message', ({ id, output }) => this.#orders[id].resolve(output));
    this.#generator.on('exit', () => {
      if (open.has(this)) for (const { reject } of this.#orders) reject(new Error('The load generator died.'));
    });
  }

  /** Calls one of the ORDERS in bench/load/main.js. */
  order(order, input) {
    return new Promise((resolve, reject) => {
      setTimeout(() => reject(new Error(`The load generator's '${order}' did not end.`)), PATIENCE_MS).unref();
      this.#generator.send({ id: this.#orders.push({ resolve, reject }) - 1, order, input });
    });
  }

  cli(...args) {
    return run([process.execPath, BIN, ...args], this.env);
  }

  async status() {
    const status = JSON.parse(await this.cli('status', '--json'));
    this.pid = status.pid;
    return status;
  }

  async subscribe() {
    await this.cli('start');
    await this.status();
  }

  /** Subscribes, and waits for the view of the cluster. */
  async start() {
    await this.subscribe();
    await waitFor('the view of the cluster', async () => (await this.status()).cluster === 'live');
  }

  /** Gives the time from `submit` until the master has the last launch. Three tasks fill an agent. */
  place(instances) {
    const file = join(this.home, 'job.json');
    const job = { id: 'web', cmd: 'serve', instances, cpus: 1.25, mem: 64, constraints: [['rack', 'GROUP_BY']] };
    writeFileSync(file, JSON.stringify(job));
    return timed(() => Promise.all([this.cli('submit', file), this.order('launched', { tasks: instances })]));
  }

  /** Takes every task through these states. */
  async advance(...states) {
    for (const state of states) await this.order('flood', { states: [`TASK_${state}`] });
  }

  async stopDaemon() {
    const { pid } = this;
    if (!pid || !isAlive(pid)) return;
    process.kill(pid, 'SIGTERM');
    await waitFor('the daemon to end', () => !isAlive(pid));
    this.pid = undefined;
  }

  async close() {
    if (!open.delete(this)) return;
    for (const cleanUp of this.cleanUps.reverse()) await cleanUp();
    await this.stopDaemon();
    this.#generator.kill();
    rmSync(this.home, { recursive: true, force: true });
  }
}
