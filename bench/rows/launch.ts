// Placing a large job, and then taking in its updates. The two rows share their launches.
import { spawn } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { waitFor } from '../../test/support/wait.js';
import { alternate, atLeast, atMost, compared, generatorLoad, number, pluck, type Line } from '../figures.js';
import { fewerRuns, otherBuild, shared, tenthOf, type Build, type Plan, type Row } from '../plan.js';
import { ENV, NEEDS_PEER, peer, run } from '../processes.js';
import { Scene } from '../scene.js';

interface Flood {
  perSecond: number;
  generatorPercent: number;
}

const flood = (scene: Scene): Promise<Flood> => scene.order('flood', ['TASK_RUNNING', 'TASK_FINISHED']);

function launch(plan: Plan, withUpdates: boolean): Promise<{ ms: number; percent: number; flood?: Flood }> {
  return Scene.with(plan, async (scene) => {
    await scene.start();
    const placed = await scene.place(plan.tasks);
    if (!withUpdates) return placed;
    await scene.order('flood', ['TASK_STARTING']);
    await scene.status();
    return { ...placed, flood: await scene.profiled('updates', () => flood(scene)) };
  });
}

/** mesos-go keeps nothing, so its rate does not depend on the size, and a quarter of the updates shows it. */
function floodPeer(go: string, plan: Plan): Promise<Flood> {
  return Scene.with(tenthOf(plan), async (scene) => {
    const child = spawn(go, ['acknowledge', scene.url], { stdio: ['ignore', 'ignore', 'inherit'] });
    scene.cleanUps.push(() => child.kill());
    await waitFor('the peer to subscribe', async () => (await scene.order('counts')).subscriptions);
    await scene.order('addTasks', Math.ceil(plan.tasks / 4));
    return flood(scene);
  });
}

/** Its own benchmark has the cluster on which its figure was taken. */
async function placeByOwnBenchmark({ folder }: Build, { scale }: Plan): Promise<number> {
  const main = readdirSync(join(folder, 'bench')).find((name) => name.startsWith('main.'));
  const args = ['--import=tsx', `bench/${main}`, 'placement', '--scale', String(scale), '--runs', '1', '--json'];
  const [first = ''] = (await run([process.execPath, ...args], ENV, folder)).split('\n');
  return (JSON.parse(first) as Line).value;
}

const trials = shared(async (plan) => {
  const { against, rows } = plan;
  const go = rows.includes('updates') ? await peer() : undefined;
  const placing = rows.includes('placement');
  return alternate(fewerRuns(plan), {
    whole: () => launch(plan, rows.includes('updates')),
    mesosGo: go === undefined ? undefined : () => floodPeer(go, plan),
    tenth: placing ? () => launch(tenthOf(plan), false) : undefined,
    other: placing && against ? () => placeByOwnBenchmark(against, plan) : undefined,
  });
});

export const placement: Row = async (plan) => {
  const { whole, tenth, other } = await trials(plan);
  const times = pluck(whole, 'ms');
  const what = `Placing ${number(plan.tasks)} instances on ${number(plan.agents)} agents`;
  return [
    compared(what, times, 'ms', otherBuild(plan, ", on its own benchmark's cluster", other), atMost(1, '×')),
    compared('The same', times, 'ms', ['a tenth', pluck(tenth, 'ms')], atMost(12, '×')),
    generatorLoad(pluck(whole, 'percent')),
  ];
};

export const updates: Row = async (plan) => {
  const { whole, mesosGo } = await trials(plan);
  const ours = whole.flatMap((trial) => trial.flood ?? []);
  const [rates, theirs] = [pluck(ours, 'perSecond'), pluck(mesosGo, 'perSecond')];
  return [
    compared('Updates stored and acknowledged', rates, 'a second', ['mesos-go', theirs, NEEDS_PEER], atLeast(3, '×')),
    generatorLoad([Math.max(...pluck([...ours, ...mesosGo], 'generatorPercent'))]),
  ];
};
