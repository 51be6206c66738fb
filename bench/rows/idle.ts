// What a UI costs that nobody touches: this machine's time, and the master's offers.
import { setTimeout as sleep } from 'node:timers/promises';
import { alternate, atMost, compared, figure, number, pluck } from '../figures.js';
import { otherBuild, shared, tenthOf, type Plan, type Row } from '../plan.js';
import { watched } from '../processes.js';
import type { Scene } from '../scene.js';
import { Screen } from '../screen.js';
import { holdMs, MAX_OFFERS, openWatched, otherScene, ourScene } from '../watched-cluster.js';

const offersSent = async (scene: Scene): Promise<number> => (await scene.order('counts')).offers;

type Period = Record<'percent' | 'offers', number>;

/** Periods are counted from a little after the UI's start, so that each has one renewal of the offers. */
async function during(plan: Plan, scene: Scene, ui: Screen, name: string): Promise<Period[]> {
  await sleep(holdMs(plan) / 4);
  async function period(): Promise<Period> {
    const before = await offersSent(scene);
    const { percent } = await scene.profiled(name, () => watched([scene.pid, ui.pid], () => sleep(holdMs(plan))), ui);
    return { percent, offers: (await offersSent(scene)) - before };
  }
  return (await alternate(plan.runs, { period })).period;
}

const onFirstScreen = (plan: Plan, scene: Scene): ReturnType<typeof during> =>
  Screen.onTasks(scene, async (ui) => {
    await ui.sees(/Offers [1-9]/);
    return during(plan, scene, ui, 'idle');
  });

const ours = shared(async (plan) => onFirstScreen(plan, await ourScene(plan)));

export const idle: Row = async (plan) => {
  const scene = await ourScene(plan);
  const first = await ours(plan);
  const overview = await Screen.onTasks(scene, async (ui) => {
    ui.type('v');
    await ui.sees('Needs attention');
    return during(plan, scene, ui, 'idle-overview');
  });
  return [
    figure('Idle UI and daemon, on the first screen', pluck(first, 'percent'), '% of a core', atMost(1, '%')),
    figure('The same on the overview', pluck(overview, 'percent'), '% of a core', atMost(1, '%')),
  ];
};

export const offers: Row = async (plan) => {
  const whole = await ours(plan);
  const small = { ...tenthOf(plan), agents: Math.max(35, tenthOf(plan).agents) };
  const [smaller, other] = [await openWatched(small), await otherScene(plan)];
  const once = { ...plan, runs: 1 };
  // Only counts are taken from these two, so they can run at once.
  const [tenth, theirs] = await Promise.all([
    onFirstScreen(once, smaller).finally(() => smaller.close()),
    other && onFirstScreen(once, other),
  ]);
  const what = `Offers sent to an idle UI in each \`--hold\` period, of ${number(plan.agents)} agents`;
  const target = atMost(3 * MAX_OFFERS);
  return [
    {
      ...compared(what, pluck(whole, 'offers'), 'offers', otherBuild(plan, '', pluck(theirs ?? [], 'offers'))),
      ...figure(what, pluck(whole, 'offers'), 'offers', target),
    },
    figure(`The same, of ${number(small.agents)} agents`, pluck(tenth, 'offers'), 'offers', target),
  ];
};
