// A load generator, and the real CLI and daemon in a home of their own.
import { fork, type ChildProcess } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Status } from '../src/rpc/queries.js';
import { isAlive, waitFor } from '../test/support/wait.js';
import type { Order } from './load/main.js';
import type { LoadOptions, Orders } from './load/orders.js';
import { THIS_CLONE, type Build, type Plan } from './plan.js';
import { profileOf, profileOfStart, WITH_PROBE } from './probe.js';
import { bundled, ENV, run, scratch, timeRun, watched } from './processes.js';

const [, GENERATOR] = await bundled('load/main', THIS_CLONE);

const PATIENCE_MS = 300_000;
/** The daemon looks every 2 s whether it has gone quiet, and then compacts its heap. */
const QUIET_MS = 4500;
const QUIET_PERCENT = 5;
const QUIET_LOOKS = 3;
const LONGEST_REST_MS = 30_000;

const JOB = {
  id: 'web',
  cmd: 'serve',
  // At this size, the job needs about two thirds of the room on the cluster.
  cpus: 3.5,
  mem: 1024,
  constraints: [['rack', 'GROUP_BY']],
  labels: { app: 'web', team: 'storefront', version: '1.4.2', tier: 'prod' },
  container: { type: 'MESOS', docker: { image: 'registry.example.test/web:1.4.2' } },
};

const config = (url: string): string => `# The clusters that I work on.
version: 1
current: prod
contexts:
  prod:
    master: ${url}
    agentUrl: ${url}/agent/{id}
  staging:
    master: ${url}/staging
    readOnly: true
  laptop:
    master: local
ui:
  theme: light
  keys:
    kill: [x, ctrl+k]
`;

export interface SceneOptions extends Omit<LoadOptions, 'folder'> {
  build: Build;
  env?: NodeJS.ProcessEnv;
  profiles?: string;
  withoutConfig?: boolean;
}

const open = new Set<Scene>();

export const closeScenes = (): Promise<unknown> => Promise.all([...open].map((scene) => scene.close()));

export class Scene {
  readonly home = mkdtempSync(join(scratch, 'home-'));
  readonly build: Build;
  readonly env: NodeJS.ProcessEnv;
  readonly profiles: string | undefined;
  url = '';
  /** The daemon's, or 0. */
  pid = 0;
  /** Called when the scene closes, the last one first. */
  readonly cleanUps: (() => unknown)[] = [];
  private readonly generator: ChildProcess;
  private readonly orders: { resolve: (output: never) => void; reject: (error: Error) => void }[] = [];
  private prepared: Promise<void> | undefined;

  private constructor({ build, env, profiles, agents, tasks, heartbeatSeconds }: SceneOptions) {
    open.add(this);
    this.build = build;
    this.profiles = profiles;
    this.env = { ...ENV, ...(profiles && WITH_PROBE), ...env, MESOS_TS_HOME: this.home };
    const options: LoadOptions = { agents, tasks, heartbeatSeconds, folder: scratch };
    this.generator = fork(GENERATOR, [JSON.stringify(options)], {
      execArgv: ['--max-old-space-size=4096', '--max-semi-space-size=64'],
      env: ENV,
    });
    this.generator.on('message', ({ id, output }: { id: number; output: never }) => this.orders[id]?.resolve(output));
    this.generator.on('exit', () => {
      if (open.has(this)) for (const { reject } of this.orders) reject(new Error('The load generator died.'));
    });
  }

  /** It lasts until `close`, or the end of the run. */
  static async open(options: SceneOptions): Promise<Scene> {
    const scene = new Scene(options);
    scene.url = await scene.order('url');
    if (options.withoutConfig) scene.env['MESOS_MASTER'] = scene.url;
    else writeFileSync(join(scene.home, 'config.yaml'), config(scene.url));
    return scene;
  }

  /** The scene lasts as long as `work`. */
  static async with<T>(options: SceneOptions, work: (scene: Scene) => Promise<T>): Promise<T> {
    const scene = await Scene.open(options);
    try {
      return await work(scene);
    } finally {
      await scene.close();
    }
  }

  get generatorPid(): number {
    return this.generator.pid ?? 0;
  }

  order<Name extends keyof Orders>(
    name: Name,
    ...inputs: Parameters<Orders[Name]>
  ): Promise<Awaited<ReturnType<Orders[Name]>>> {
    return new Promise((resolve, reject) => {
      setTimeout(() => reject(new Error(`The load generator's '${name}' did not end.`)), PATIENCE_MS).unref();
      this.generator.send({ id: this.orders.push({ resolve, reject }) - 1, name, inputs } satisfies Order);
    });
  }

  /** With --profile, the daemon and the UI are profiled while `work` lasts. The files of the last run stay. */
  profiled<T>(name: string, work: () => Promise<T>, ui?: { pid: number }): Promise<T> {
    if (!this.profiles) return work();
    return profileOf(this.home, { daemon: this.pid, ...(ui && { ui: ui.pid }) }, join(this.profiles, name), work);
  }

  /** With --profile, `work` starts a program once more, with variables that have it profiled. */
  async profiledStart(name: string, work: (env: NodeJS.ProcessEnv) => Promise<unknown>): Promise<void> {
    if (this.profiles) await profileOfStart(join(this.profiles, name), (env) => work({ ...this.env, ...env }));
  }

  time(...args: string[]): Promise<number> {
    return timeRun([...this.build.command, ...args], this.env);
  }

  cli(...args: string[]): Promise<string> {
    return run([...this.build.command, ...args], this.env);
  }

  async status(): Promise<Status> {
    const status = JSON.parse(await this.cli('status', '--json')) as Status;
    this.pid = status.pid;
    return status;
  }

  /** `flags` are those of `start`. */
  async subscribe(...flags: string[]): Promise<void> {
    await (this.prepared ??= this.order('prepare'));
    await this.cli('start', ...flags);
    await this.status();
  }

  /** Subscribes, and waits for the view of the cluster. */
  async start(...flags: string[]): Promise<void> {
    await this.subscribe(...flags);
    const isLive = async (): Promise<boolean> => (await this.status()).cluster === 'live';
    await waitFor('the view of the cluster', isLive, { timeout: PATIENCE_MS, interval: 200 });
  }

  submit(job: { id: string } & Record<string, unknown>): Promise<string> {
    const file = join(this.home, `${job.id}.json`);
    writeFileSync(file, JSON.stringify(job));
    return this.cli('submit', file);
  }

  /** Gives the time from `submit` until the master has the last launch, and the generator's share of a core. */
  place(instances: number): ReturnType<typeof watched> {
    const placing = (): Promise<unknown> =>
      Promise.all([this.submit({ ...JOB, instances }), this.order('launched', instances)]);
    return this.profiled(`placement-${instances}`, () => watched([this.generatorPid], placing));
  }

  /** Launches a job, and takes all of it to running. */
  async runJob(instances: number): Promise<void> {
    await this.place(instances);
    await this.order('flood', ['TASK_STARTING', 'TASK_RUNNING']);
  }

  /** Waits until the daemon has been quiet for long enough to have compacted its heap. One that never is gets 30 s. */
  rest({ lasting }: Plan): Promise<void> {
    return this.settle(lasting(QUIET_MS, 90));
  }

  /** Waits until the daemon has finished what it was doing. */
  async settle(quietMs = 150): Promise<void> {
    const lookMs = quietMs / QUIET_LOOKS;
    for (let waited = 0, quiet = 0; quiet < QUIET_LOOKS && waited < LONGEST_REST_MS; waited += lookMs) {
      const { percent } = await watched([this.pid], () => sleep(lookMs));
      quiet = percent < QUIET_PERCENT ? quiet + 1 : 0;
    }
  }

  async stopDaemon(): Promise<void> {
    const { pid } = this;
    if (!pid || !isAlive(pid)) return;
    process.kill(pid, 'SIGTERM');
    await waitFor('the daemon to end', () => !isAlive(pid));
    this.pid = 0;
  }

  async close(): Promise<void> {
    if (!open.delete(this)) return;
    for (const cleanUp of this.cleanUps.reverse()) await cleanUp();
    await this.stopDaemon();
    this.generator.kill();
    rmSync(this.home, { recursive: true, force: true });
  }
}
