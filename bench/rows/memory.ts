// The daemon's size on a large cluster, and whether a long life makes it or the UI grow.
import { setTimeout as sleep } from 'node:timers/promises';
import { KEYS } from '../../test/support/terminal.js';
import { atMost, compared, figure, number, type Line } from '../figures.js';
import type { Row } from '../plan.js';
import { heapMegabytes, WITH_PROBE } from '../probe.js';
import { peakMegabytes, residentMegabytes } from '../processes.js';
import { Scene } from '../scene.js';
import { Screen } from '../screen.js';

const size = (what: string, megabytes: number): Line => figure(what, [megabytes], 'MB', atMost(300, ' MB'));

/** Sizes vary little from run to run, so each is taken once. */
export const memory: Row = (plan) =>
  Scene.with(plan, async (scene) => {
    async function weigh(): Promise<{ resident: number; peak: number }> {
      await scene.rest(plan);
      return { resident: residentMegabytes(scene.pid), peak: peakMegabytes(scene.pid) };
    }
    await scene.start();
    const watching = await weigh();
    await scene.runJob(plan.tasks);
    const launched = await weigh();
    await scene.stopDaemon();
    await scene.start();
    const restarted = await weigh();
    const tasks = number(plan.tasks);
    return [
      size(`The daemon at rest, watching ${tasks} tasks on ${number(plan.agents)} agents`, watching.resident),
      size('Its peak until then', watching.peak),
      size(`The daemon at rest, having launched ${tasks} more`, launched.resident),
      size('The same after a restart', restarted.resident),
      size('Its peak while launching', launched.peak),
      size('Its peak while restarting', restarted.peak),
    ];
  });

export const heap: Row = ({ build, scaled, perSecond }) => {
  const events = scaled(1_000_000);
  // A small heap shows a leak sooner than a large one.
  return Scene.with({ build, agents: scaled(350, 4), tasks: scaled(1000, 10), env: WITH_PROBE }, async (scene) => {
    await scene.start();
    await scene.order('addTasks', scaled(1000, 50));
    await scene.order('flood', ['TASK_STARTING', 'TASK_RUNNING']);
    async function heapsAfter(ui: Screen, updates: number): Promise<Record<'daemon' | 'UI', number>> {
      // Events alone draw only a few frames a second.
      const paging = setInterval(() => ui.type(Math.random() < 0.5 ? KEYS.pageDown : KEYS.pageUp), 50);
      await scene
        .order('pace', { kind: 'turnover', perSecond: perSecond * 5, updates })
        .finally(() => clearInterval(paging));
      await sleep(500);
      return { daemon: await heapMegabytes(scene.home, scene.pid), UI: await heapMegabytes(scene.home, ui.pid) };
    }
    return Screen.onTasks(scene, async (ui) => {
      const early = await heapsAfter(ui, events / 5);
      const late = await heapsAfter(ui, events - events / 5);
      return (['daemon', 'UI'] as const).map((name) => {
        const what = `Heap of the ${name} after ${number(events)} events`;
        return compared(what, [late[name]], 'MB', [`after ${number(events / 5)}`, [early[name]]], atMost(1.1, '×'));
      });
    });
  });
};
