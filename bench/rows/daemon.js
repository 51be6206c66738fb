// The daemon on a large cluster: commands, placement, memory, and the operator view.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { alternate, atMost, compared, figure, number } from '../figures.js';
import { BIN, emptyNode, peakMegabytes, residentMegabytes, timed, timeRun } from '../processes.js';
import { Scene } from '../scene.js';

const tenthOf = ({ agents, tasks }) => ({ agents: Math.ceil(agents / 10), tasks: Math.floor(tasks / 10) });

const pluck = (samples, field) => samples.map((sample) => sample[field]);

export function commands(size) {
  return Scene.withJob(size, async (scene) => {
    const { id, name } = await scene.order('someTask');
    const lines = {
      '`inspect` by id': ['inspect', id],
      '`inspect` by name': ['inspect', name],
      '`status`': ['status'],
    };
    const [node, ...ours] = await alternate(size.starts, [
      () => timeRun(emptyNode(), scene.env),
      ...Object.values(lines).map((args) => () => timeRun([process.execPath, BIN, ...args], scene.env)),
    ]);
    return Object.keys(lines).map((what, index) =>
      compared(`${what}, ${number(size.tasks)} tasks`, ours[index], 'ms', ['empty Node', node], atMost(1.3, '×')),
    );
  });
}

export async function placement(size) {
  const side =
    ({ agents, tasks }) =>
    () =>
      Scene.with({ agents }, async (scene) => {
        await scene.start();
        return scene.place(tasks);
      });
  const [whole, tenth] = await alternate(size.runs, [side(size), side(tenthOf(size))]);
  const what = `Placing ${number(size.tasks)} instances on ${number(size.agents)} offers`;
  return [compared(what, whole, 'ms', ['a tenth', tenth], atMost(12, '×'))];
}

export async function memory(size) {
  async function weigh({ pid }) {
    await sleep(size.restMs * 0.7);
    return { resident: residentMegabytes(pid), peak: peakMegabytes(pid) };
  }
  async function weighAndRestart(scene) {
    const launched = await weigh(scene);
    await scene.stopDaemon();
    await scene.start();
    const restarted = await weigh(scene);
    return {
      launched: launched.resident,
      restarted: restarted.resident,
      peak: Math.max(launched.peak, restarted.peak),
    };
  }
  const [whole, tenth] = await alternate(size.runs, [
    () => Scene.withJob(size, weighAndRestart),
    () => Scene.withJob(tenthOf(size), weigh),
  ]);
  const what = `Daemon resident at rest, having launched ${number(size.tasks)} tasks on ${number(size.agents)} agents`;
  return [
    figure(what, pluck(whole, 'launched'), 'MB', atMost(300, ' MB')),
    compared('The same', pluck(whole, 'launched'), 'MB', ['a tenth', pluck(tenth, 'resident')], atMost(10, '×')),
    figure('The same after a restart', pluck(whole, 'restarted'), 'MB', atMost(300, ' MB')),
    figure('The peak, while launching or restarting', pluck(whole, 'peak'), 'MB', atMost(300, ' MB')),
  ];
}

/** Our own few tasks send updates all along. Three missed heartbeats, of a second each, would end the subscription. */
function loadView({ agents, tasks, earlier, restMs, perSecond }) {
  return Scene.with({ agents, heartbeatSeconds: 1 }, async (scene) => {
    const { lastTask, bytes } = await scene.order('holdState', { tasks, earlier });
    await scene.subscribe();
    await scene.order('addTasks', { tasks: 100 });
    const pacing = scene.order('pace', { kind: 'health', perSecond });
    const client = spawn(process.execPath, [BIN, 'events', '--follow'], { env: scene.env });
    scene.cleanUps.push(() => client.kill('SIGKILL'));
    await once(client.stdout, 'data');
    client.kill('SIGSTOP');
    await scene.order('longestWait');
    await sleep(restMs / 2);
    const stoppedWait = await scene.order('longestWait');

    const loadMs = await timed(() => Promise.all([scene.order('releaseState'), scene.cli('inspect', lastTask)]));
    const loadingWait = await scene.order('longestWait');
    await Promise.all([scene.order('stopPacing'), pacing]);
    const broken = (await scene.order('subscriptions')) - 1;
    return { bytes, loadMs, stoppedWait, loadingWait, broken, peak: peakMegabytes(scene.pid) };
  });
}

export async function operator(size) {
  const lines = [];
  // With two statuses for each of a million tasks, the event would pass the limit of 512 MiB.
  for (const sized of [size, { ...size, tasks: size.tasks * 10, runs: 1, earlier: [] }]) {
    const { tasks, runs } = sized;
    const [samples] = await alternate(runs, [() => loadView(sized)]);
    const what = `Loading the view of ${number(tasks)} tasks, a first event of ${number(samples[0].bytes / 1e6)} MB`;
    lines.push(
      figure(what, pluck(samples, 'loadMs'), 'ms'),
      figure('Longest wait for an acknowledgement meanwhile', pluck(samples, 'loadingWait'), 'ms'),
      figure('The same before it, with a client that has stopped reading', pluck(samples, 'stoppedWait'), 'ms'),
      figure('Subscriptions lost meanwhile', [Math.max(...pluck(samples, 'broken'))], 'lost', atMost(0)),
      figure("The daemon's peak meanwhile", pluck(samples, 'peak'), 'MB'),
    );
  }
  return lines;
}
