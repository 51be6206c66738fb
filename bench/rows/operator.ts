// The operator stream's first event, and what waits while the daemon reads it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { alternate, atMost, compared, figure, generatorLoad, number, pluck, type Line } from '../figures.js';
import { PAGES, selectedRow, timeMoves, underLoad } from '../keys.js';
import { fewerRuns, shared, type Plan, type Row } from '../plan.js';
import { peakMegabytes, watched } from '../processes.js';
import { Scene } from '../scene.js';
import { Screen } from '../screen.js';
import { MAX_OFFERS } from '../watched-cluster.js';

/** Enough that Page Down makes the UI ask the daemon for rows. */
const OWN_TASKS = 1000;

type Sample = Record<
  'ms' | 'percent' | 'bytes' | 'peak' | 'lost' | 'offers' | `${'ack' | 'key'}${'Before' | 'Meanwhile'}`,
  number
>;

/** A client that has stopped reading must hold nobody up. */
async function attachStoppedClient({ build, env, cleanUps }: Scene): Promise<void> {
  const [node = '', ...args] = build.command;
  const client = spawn(node, [...args, 'events', '--follow'], { env });
  cleanUps.push(() => client.kill('SIGKILL'));
  await once(client.stdout, 'data');
  client.kill('SIGSTOP');
}

/** Our own tasks send updates all along. Three missed heartbeats, of a second each, would end the subscription. */
function loadView(plan: Plan, tasks: number): Promise<Sample> {
  return Scene.with({ ...plan, tasks, heartbeatSeconds: 1 }, async (scene) => {
    const lastTask = await scene.order('holdState');
    await scene.subscribe();
    await scene.order('addTasks', OWN_TASKS);
    await scene.order('flood', ['TASK_RUNNING']);
    await attachStoppedClient(scene);

    async function longestWaits(ui: Screen, more: () => boolean): Promise<{ key: number; ack: number }> {
      const keys = await timeMoves(ui, { keys: PAGES, reach: 20, read: selectedRow }, more);
      return { key: Math.max(...keys), ack: (await scene.order('waits')).longest };
    }
    function during(ms: number): () => boolean {
      const end = performance.now() + ms;
      return () => performance.now() < end;
    }
    async function measure(ui: Screen): Promise<Sample> {
      // The first updates and keys meet code that is not yet compiled.
      await longestWaits(ui, during(plan.scaled(1500)));
      const before = await longestWaits(ui, during(plan.scaled(5000)));
      let loading = true;
      const load = (): Promise<unknown> => Promise.all([scene.order('releaseState'), scene.cli('inspect', lastTask)]);
      const [taken, meanwhile] = await scene.profiled(
        `first-event-${tasks}`,
        () =>
          Promise.all([
            watched([scene.generatorPid], load).finally(() => (loading = false)),
            longestWaits(ui, () => loading),
          ]),
        ui,
      );
      const { subscriptions, firstEventBytes, offers } = await scene.order('counts');
      return {
        ...taken,
        bytes: firstEventBytes,
        peak: peakMegabytes(scene.pid),
        lost: subscriptions - 1,
        offers,
        ackBefore: before.ack,
        keyBefore: before.key,
        ackMeanwhile: meanwhile.ack,
        keyMeanwhile: meanwhile.key,
      };
    }
    return (await Screen.onTasks(scene, (ui) => underLoad(scene, plan, () => measure(ui)))).result;
  });
}

function describe(tasks: number, samples: Sample[], tenth?: Sample[]): Line[] {
  const growth = (what: string, field: 'ms' | 'peak', unit: string, most: number): Line =>
    tenth
      ? compared(what, pluck(samples, field), unit, ['a tenth', pluck(tenth, field)], atMost(most, '×'))
      : figure(what, pluck(samples, field), unit);
  const wait = (what: string, kind: 'ack' | 'key'): Line =>
    compared(
      what,
      pluck(samples, `${kind}Meanwhile`),
      'ms',
      ['before', pluck(samples, `${kind}Before`)],
      atMost(2, '×'),
    );
  const megabytes = number(Math.max(...pluck(samples, 'bytes')) / 1e6);
  return [
    growth(`Loading the view of ${number(tasks)} tasks, a first event of ${megabytes} MB`, 'ms', 'ms', 12),
    growth("The daemon's peak meanwhile", 'peak', 'MB', 10),
    wait('Longest wait for an acknowledgement meanwhile', 'ack'),
    wait('Longest wait for a key meanwhile', 'key'),
    figure('Subscriptions lost meanwhile', [Math.max(...pluck(samples, 'lost'))], 'lost', atMost(0)),
    figure('Offers sent meanwhile', [Math.max(...pluck(samples, 'offers'))], 'offers', atMost(3 * MAX_OFFERS)),
    generatorLoad(pluck(samples, 'percent')),
  ];
}

const usual = shared(
  async (plan) => (await alternate(fewerRuns(plan), { view: () => loadView(plan, plan.tasks) })).view,
);

export const operator: Row = async (plan) => describe(plan.tasks, await usual(plan));

export const million: Row = async (plan) => {
  const tenth = await usual(plan);
  return describe(plan.tasks * 10, [await loadView(plan, plan.tasks * 10)], tenth);
};
