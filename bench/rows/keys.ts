// From a key to the screen while updates arrive: among the tasks, and then in every view.
import { setTimeout as sleep } from 'node:timers/promises';
import { KEYS } from '../../test/support/terminal.js';
import {
  alternate,
  atMost,
  compared,
  figure,
  median,
  number,
  percentile,
  pluck,
  type Line,
  type Other,
} from '../figures.js';
import { ARROWS, betweenKeys, PAGES, selectedRow, timeMoves, underLoad, type Moves } from '../keys.js';
import type { Waits } from '../load/updates.js';
import { shared, type Plan, type Row } from '../plan.js';
import { bundled, ENV, run } from '../processes.js';
import { Screen } from '../screen.js';
import { movesIn, TASKS, viewsNamed, type View } from '../views.js';
import { ourScene } from '../watched-cluster.js';

const ARROW_TARGET = atMost(0.25, '×');
const PAGE_TARGET = atMost(0.5, '×');

const presses = ({ lasting }: Plan): number => lasting(100, 3);

const inkTable = shared(({ build }) => bundled('programs/ink-table', build.folder));

async function plainFrame(plan: Plan): Promise<number> {
  const command = [...(await inkTable(plan)), String(plan.lasting(20, 1))];
  return median(JSON.parse(await run(command, { ...ENV, FORCE_COLOR: '1' })) as number[]);
}

const slowMoves = async (plan: Plan, ui: Screen, moves: Moves): Promise<number> =>
  percentile(await timeMoves(ui, moves, (pressed) => pressed < presses(plan)), 0.95);

/** Each filter is new, so that none is answered from a result that the daemon has kept. */
async function slowTyping(plan: Plan, ui: Screen, nextFilter: () => string): Promise<number> {
  const times: number[] = [];
  const shows = (text: string): boolean => ui.lines.at(-2)?.includes(text) ?? false;
  while (times.length < presses(plan) / 2) {
    ui.type('s/');
    let typed = '';
    for (const key of nextFilter()) {
      typed += key;
      await betweenKeys();
      if (key === ' ') ui.type(key);
      else times.push(await ui.timeKey(key, () => shows(typed)));
    }
    ui.type(KEYS.escape);
    await ui.until('the filter line to close', () => !shows(typed));
  }
  return percentile(times, 0.95);
}

export const keys: Row = async (plan) => {
  const scene = await ourScene(plan);
  const rates: number[] = [];
  let filters = 0;
  const side = (ui: Screen, name: string, work: () => Promise<number>) => async (): Promise<number> => {
    const { result, perSecond } = await scene.profiled(`keys-${name}`, () => underLoad(scene, plan, work), ui);
    rates.push(perSecond);
    return result;
  };
  const moves = (ui: Screen, name: string, pair: Moves['keys'], reach: number): (() => Promise<number>) =>
    side(ui, name, () => slowMoves(plan, ui, { keys: pair, reach, read: selectedRow }));
  const times = await Screen.onEveryTask(scene, async (ui) => {
    async function zoomed(work: () => Promise<number>): Promise<number> {
      await ui.zoom(true);
      return work().finally(() => ui.zoom(false));
    }
    const moving = await alternate(plan.runs, {
      arrows: moves(ui, 'arrows', ARROWS, 9),
      scrolls: moves(ui, 'scrolls', ARROWS, presses(plan)),
      pages: () => zoomed(moves(ui, 'pages', PAGES, Math.min(presses(plan), Math.floor(plan.tasks / 50)))),
      frame: () => plainFrame(plan),
    });
    const typing = side(ui, 'filter', () => slowTyping(plan, ui, () => `api-${++filters} running`));
    return { ...moving, ...(await alternate(plan.runs, { typing })) };
  });
  const frame: Other = ['plain Ink frame', times.frame];
  const what = `Arrow key to screen, 95th percentile, among ${number(plan.tasks)} tasks`;
  return [
    compared(what, times.arrows, 'ms', frame, ARROW_TARGET),
    compared('The same when each key scrolls', times.scrolls, 'ms', frame, ARROW_TARGET),
    compared('The same for Page Down, with tasks on the whole screen', times.pages, 'ms', frame, PAGE_TARGET),
    compared('The same for typing a filter, while they are sorted', times.typing, 'ms', frame, ARROW_TARGET),
    figure('Updates that arrived meanwhile', rates, 'a second'),
  ];
};

/** Under load the daemon collects its whole heap about every 5 s, and every visit must have its share of that. */
const VISIT_MS = 10_000;

export const views: Row = async (plan) => {
  const scene = await ourScene(plan);
  /** The wait for acknowledgements includes the opening of the view. */
  async function visit(ui: Screen, view: View): Promise<{ view: View; key: number; typed: boolean } & Waits> {
    async function measure(): Promise<{ key: number; typed: boolean }> {
      await sleep(plan.lasting(500, 0));
      await scene.order('waits');
      const stay = sleep(view === TASKS || view.asksMore ? plan.lasting(VISIT_MS, 0) : 0);
      await view.open(ui);
      const moves = await movesIn(view, ui);
      const key = await slowMoves(plan, ui, moves);
      await stay;
      return { key, typed: moves.keys[1] === KEYS.backspace };
    }
    const { result } = await scene.profiled(`view-${view.name}`, () => underLoad(scene, plan, measure), ui);
    const waits = await scene.order('waits');
    await ui.returnToTasks();
    await view.undo?.(ui);
    await scene.settle();
    return { view, ...result, ...waits };
  }
  const chosen = viewsNamed(plan.views);
  const frames = [await plainFrame(plan)];
  const visits = await Screen.onTasks(scene, async (ui) => {
    const made = [];
    // A rewrite of the journal decides a longest wait, and falls into any view by chance. So those views come again.
    for (let run = 0; run < plan.runs; run++)
      for (const view of [TASKS, ...chosen.filter(({ asksMore }) => run === 0 || asksMore)])
        made.push(await visit(ui, view));
    return made;
  });
  frames.push(await plainFrame(plan));
  const visitsTo = (view: View): typeof visits => visits.filter((each) => each.view === view);
  const waitLines = (of: keyof Waits, what: string): Line[] =>
    chosen
      .filter(({ asksMore }) => asksMore)
      .map((view) => {
        const usual: Other = ['on the tasks', pluck(visitsTo(TASKS), of)];
        return compared(`${what}: ${view.title}`, pluck(visitsTo(view), of), 'ms', usual, atMost(2, '×'));
      });
  return [
    ...chosen.map((view) => {
      const what = `Key to screen, 95th percentile: ${view.title}${visitsTo(view)[0]?.typed ? ', typing a command' : ''}`;
      const target = view.pages ? PAGE_TARGET : ARROW_TARGET;
      return compared(what, pluck(visitsTo(view), 'key'), 'ms', ['plain Ink frame', frames], target);
    }),
    ...waitLines('slow', 'Wait for an acknowledgement, 95th percentile'),
    ...waitLines('longest', 'Longest wait for an acknowledgement'),
  ];
};
