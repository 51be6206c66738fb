// Each kind of question to `why`, against sorting all tasks.
import { alternate, atMost, compared, number } from '../figures.js';
import { FRAMEWORKS } from '../load/cluster.js';
import type { Row } from '../plan.js';
import { ourScene } from '../watched-cluster.js';

/** No agent has this many cpus, so every one has to be looked at. */
const WAITING = { id: 'train', cmd: 'train', instances: 6, cpus: 64, mem: 2048 };

export const why: Row = async (plan) => {
  const scene = await ourScene(plan);
  const questions = {
    '`why`': [],
    '`why --cpus 8 --mem 16G`': ['--cpus', '8', '--mem', '16G'],
    '`why TASK`': [(await scene.order('someTask')).id],
    '`why FRAMEWORK`': [FRAMEWORKS[0]?.name ?? ''],
    '`why AGENT`': ['agent-1.example.test'],
    '`why JOB`, of one that waits': [WAITING.id],
  };
  // An update comes before each command, so that none is answered from a result that the daemon has kept.
  const side = (args: string[]) => async (): Promise<number> => {
    await scene.order('pace', { kind: 'health', perSecond: plan.perSecond, updates: 1 });
    return scene.time(...args);
  };
  const sides: Record<string, () => Promise<number>> = {
    sorted: side(['tasks', '-A', '--sort', 'name', '--limit', '40']),
    ...Object.fromEntries(Object.entries(questions).map(([what, args]) => [what, side(['why', ...args])])),
  };
  await scene.submit(WAITING);
  await scene.settle();
  const { sorted = [], ...times } = await scene
    .profiled('why', () => alternate(plan.runs, sides))
    .finally(() => scene.cli('cancel', WAITING.id));
  const name = `\`tasks -A --sort name\`, 40 of ${number(plan.tasks)}`;
  return Object.entries(times).map(([what, samples]) => compared(what, samples, 'ms', [name, sorted], atMost(3, '×')));
};
