// Each kind of question to `why`, against sorting all tasks.
import { alternate, atMost, compared, number, type Line, type Other } from '../figures.js';
import { FRAMEWORKS } from '../load/cluster.js';
import type { Row } from '../plan.js';
import { ourScene } from '../watched-cluster.js';

/** No agent has this many cpus, so every one has to be looked at. */
const WAITING = { id: 'train', cmd: 'train', instances: 6, cpus: 64, mem: 2048 };

export const why: Row = async (plan) => {
  const scene = await ourScene(plan);
  // An update comes before each command, so that none is answered from a result that the daemon has kept.
  const side = (args: string[]) => async (): Promise<number> => {
    await scene.order('pace', { kind: 'health', perSecond: plan.perSecond, updates: 1 });
    await scene.settle();
    return scene.time(...args);
  };
  async function ask(name: string, questions: Record<string, string[]>): Promise<Line[]> {
    const sides: Record<string, () => Promise<number>> = {
      sorted: side(['tasks', '-A', '--sort', 'name', '--limit', '40']),
      ...Object.fromEntries(Object.entries(questions).map(([what, args]) => [what, side(['why', ...args])])),
    };
    const { sorted = [], ...times } = await scene.profiled(name, () => alternate(plan.runs, sides));
    const other: Other = [`\`tasks -A --sort name\`, 40 of ${number(plan.tasks)}`, sorted];
    return Object.entries(times).map(([what, samples]) => compared(what, samples, 'ms', other, atMost(3, '×')));
  }
  const calm = await ask('why', {
    '`why`': [],
    '`why --cpus 8 --mem 16G`': ['--cpus', '8', '--mem', '16G'],
    '`why TASK`': [(await scene.order('someTask')).id],
    '`why FRAMEWORK`': [FRAMEWORKS[0]?.name ?? ''],
    '`why AGENT`': ['agent-1.example.test'],
  });
  await scene.submit(WAITING);
  const waiting = await ask('why-waiting', {
    '`why JOB`, of one that waits': [WAITING.id],
    '`why`, while it waits': [],
  }).finally(() => scene.cli('cancel', WAITING.id));
  return [...calm, ...waiting];
};
