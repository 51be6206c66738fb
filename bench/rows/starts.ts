// From a program's start to its answer, or to its first screen.
import { alternate, atMost, compared, figure, number, type Other } from '../figures.js';
import { otherBuild, type Plan, type Row } from '../plan.js';
import { emptyNode, timeRun } from '../processes.js';
import type { Scene } from '../scene.js';
import { Screen } from '../screen.js';
import { otherScene, ourScene } from '../watched-cluster.js';

const PAGE = ['--limit', '40'];

const starts = ({ runs, lasting }: Plan, each: number): number => runs * lasting(each, 1);

const withoutConfig = (plan: Plan, samples: number[]): Other => otherBuild(plan, ', with none', samples);

export const commands: Row = async (plan) => {
  const [scene, other] = [await ourScene(plan), await otherScene(plan)];
  const { id, name } = await scene.order('someTask');
  const times = await alternate(starts(plan, 10), {
    node: () => timeRun(emptyNode(), scene.env),
    status: () => scene.time('status'),
    other: other && (() => other.time('status')),
    byId: () => scene.time('inspect', id),
    byName: () => scene.time('inspect', name),
  });
  await scene.profiledStart('status', (env) => timeRun([...scene.build.command, 'status'], env));
  const node: Other = ['empty Node', times.node];
  return [
    compared('`status`, with a config.yaml', times.status, 'ms', withoutConfig(plan, times.other), atMost(1, '×')),
    compared('The same', times.status, 'ms', node),
    compared('`inspect` by id', times.byId, 'ms', node),
    compared('`inspect` by name', times.byName, 'ms', node),
  ];
};

export const lists: Row = async (plan) => {
  const scene = await ourScene(plan);
  const snapshots = async (): Promise<number> => (await scene.order('counts')).asked['/metrics/snapshot'] ?? 0;
  const before = await snapshots();
  // Each filter is new, so that none is answered from a result that the daemon has kept.
  let filters = 0;
  const { agents, tasks, filtered } = await scene.profiled('lists', () =>
    alternate(starts(plan, 5), {
      agents: () => scene.time('agents', ...PAGE),
      tasks: () => scene.time('tasks', '-A', ...PAGE),
      filtered: () => scene.time('tasks', '-A', '--filter', `api-${++filters}`, ...PAGE),
    }),
  );
  return [
    compared(`\`agents\`, 40 of ${number(plan.agents)}`, agents, 'ms', ['`tasks -A`', tasks], atMost(1.1, '×')),
    figure('Reads of the rate-limited `/metrics/snapshot`', [(await snapshots()) - before], 'reads', atMost(0)),
    figure('`tasks -A --filter`', filtered, 'ms'),
  ];
};

async function firstScreen({ build }: Scene, env: NodeJS.ProcessEnv): Promise<number> {
  const ui = new Screen(env, build.command);
  const isFull = (text: string): boolean => /web-\d+ .*running/.test(text) && /connected[^]*q quit/.test(text);
  return ui.timeStart(() => isFull(ui.text)).finally(() => ui.quit());
}

export const screen: Row = async (plan) => {
  const [scene, other] = [await ourScene(plan), await otherScene(plan)];
  // The offers that a UI has asked for may come a second later, and must not slow the next start.
  const side = (each: Scene) => (): Promise<number> =>
    firstScreen(each, each.env).finally(() => each.settle(plan.lasting(1500, 150)));
  function nothing(): Promise<number> {
    const terminal = new Screen(scene.env, ['sh', '-c', '"$@"; echo ended', 'sh', ...emptyNode()]);
    return terminal.timeStart(() => terminal.text.includes('ended')).finally(() => terminal.close());
  }
  const times = await alternate(starts(plan, 3), { ours: side(scene), other: other && side(other), node: nothing });
  await scene.profiledStart('screen', (env) => firstScreen(scene, env));
  return [
    compared(
      'First full screen, with a config.yaml',
      times.ours,
      'ms',
      withoutConfig(plan, times.other),
      atMost(1, '×'),
    ),
    compared('The same', times.ours, 'ms', ['empty Node', times.node]),
  ];
};
