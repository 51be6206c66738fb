// How each view of the UI is opened from the tasks, and which keys are timed in it.
import { KEYS } from '../test/support/terminal.js';
import { ARROWS, selectedRow, type Moves } from './keys.js';
import type { Screen } from './screen.js';

export interface View {
  name: string;
  title: string;
  open: (ui: Screen) => Promise<unknown>;
  /** From the tasks, for what would otherwise stay. */
  undo?: (ui: Screen) => Promise<unknown>;
  /** Without these, the arrows move among the view's rows. */
  moves?: Moves;
  /** Each key moves by a whole page. */
  pages?: boolean;
  /** It has the daemon work out or fetch more than the first screen does. */
  asksMore?: boolean;
}

const HEADING = /^━ [A-Z].*/m;

type Step = [key: string, shown: string | RegExp];

const byKeys =
  (...steps: Step[]) =>
  async (ui: Screen) => {
    for (const [key, shown] of steps) {
      ui.type(key);
      await ui.sees(shown);
    }
  };

const TO_OFFERS: Step = ['1', /^━ Offers/m];

const byCommand = (command: string, shown: RegExp) => async (ui: Screen) => {
  await ui.openCommandLine();
  ui.type(command, KEYS.enter);
  await ui.sees(shown);
};

const list = (name: string, more: Partial<View> = {}): View => ({
  name,
  title: name,
  open: byCommand(`view ${name}`, new RegExp(`^━ ${name} [1-9]`, 'im')),
  ...more,
});

/** For a view with nothing to move among, or whose rows move by themselves. */
const TYPING: Moves = { keys: ['z', KEYS.backspace], reach: 10, read: (ui) => ui.commandLine };

const log = (name: string, title: string, keys: Moves['keys'], pages: boolean): View => ({
  name,
  title,
  open: byKeys(['l', /request \d+ GET/]),
  moves: { keys, reach: Infinity, endless: true, read: (ui) => /request \d+ GET/.exec(ui.text)?.[0] },
  pages,
  asksMore: !pages,
});

const VIEWS: View[] = [
  list('offers', { moves: TYPING }),
  list('events', { moves: TYPING }),
  ...['agents', 'jobs', 'frameworks', 'executors', 'maintenance'].map((name) => list(name)),
  list('roles', { asksMore: true }),
  list('reservations', { asksMore: true }),
  {
    name: 'all-offers',
    title: '`offers -A`',
    open: byKeys(TO_OFFERS, ['A', /^━ Offers [1-9].*\n.*FRAMEWORK/m]),
    undo: byKeys(TO_OFFERS, ['A', /^━ Offers.*\n(?!.*FRAMEWORK)/m], ['2', /^━ Tasks/m]),
    moves: TYPING,
    asksMore: true,
  },
  list('top', { open: byCommand('view top', /^━ Top [1-9][^]* [\d.]+\/[\d.]+ /m), asksMore: true }),
  {
    name: 'overview',
    title: 'the overview',
    open: byKeys(['v', /▸ [^]*Needs attention/]),
    moves: { keys: [KEYS.right, KEYS.left], reach: 10, read: (ui) => /▸ .*/.exec(ui.text)?.[0] },
    asksMore: true,
  },
  {
    name: 'why',
    title: '`why`',
    open: byKeys(['5', /^━ Messages/m], ['w', 'What needs attention']),
    moves: TYPING,
    asksMore: true,
  },
  log('log', 'a log of 10 GB', [KEYS.up, KEYS.down], false),
  log('log-pages', 'the same log, Page Up', [KEYS.pageUp, KEYS.pageDown], true),
];

export const VIEW_NAMES = VIEWS.map(({ name }) => name);

export const viewsNamed = (names: string[]): View[] => VIEWS.filter(({ name }) => names.includes(name));

/** What the others are compared with. */
export const TASKS = list('tasks');

/** Makes the open view ready for its keys. */
export async function movesIn(view: View, ui: Screen): Promise<Moves> {
  const rows = Number(/ (\d+)/.exec(HEADING.exec(ui.text)?.[0] ?? '')?.[1] ?? 0);
  const moves = view.moves ?? (rows > 1 ? { keys: ARROWS, reach: Math.min(rows - 1, 7), read: selectedRow } : TYPING);
  if (moves === TYPING) await ui.openCommandLine();
  await ui.until('the view to fill', () => moves.read(ui));
  return moves;
}
