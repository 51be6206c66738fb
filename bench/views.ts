// How each view of the UI is opened from the tasks, and which keys are timed in it.
import { KEYS } from '../test/support/terminal.js';
import { ARROWS, selectedRow, type Moves } from './keys.js';
import type { Screen } from './screen.js';

export interface View {
  name: string;
  title: string;
  open: (ui: Screen) => Promise<unknown>;
  /** Without these, the arrows move among the view's rows. */
  moves?: Moves;
  /** Each key moves by a whole page. */
  pages?: boolean;
  /** It has the daemon work out or fetch more than the first screen does. */
  asksMore?: boolean;
}

const HEADING = /^━ [A-Z].*/m;

const byKey = (key: string, shown: string | RegExp) => (ui: Screen) => {
  ui.type(key);
  return ui.sees(shown);
};

const byCommand = (command: string, shown: RegExp) => async (ui: Screen) => {
  await ui.openCommandLine();
  ui.type(command, KEYS.enter);
  return ui.sees(shown);
};

const list = (name: string, more: Partial<View> = {}): View => ({
  name,
  title: name,
  open: byCommand(`view ${name}`, new RegExp(`^━ ${name} [1-9]`, 'im')),
  ...more,
});

/** For a view with nothing to move among, or whose rows move by themselves. */
const TYPING: Moves = { keys: ['z', KEYS.backspace], reach: 10, read: (ui) => /:z*/.exec(ui.lines.at(-2) ?? '')?.[0] };

const log = (name: string, title: string, keys: Moves['keys'], pages: boolean): View => ({
  name,
  title,
  open: byKey('l', /request \d+ GET/),
  moves: { keys, reach: 100, read: (ui) => /request \d+ GET/.exec(ui.text)?.[0] },
  pages,
  asksMore: !pages,
});

const VIEWS: View[] = [
  list('offers'),
  list('events', { moves: TYPING }),
  ...['agents', 'jobs', 'frameworks', 'executors', 'maintenance'].map((name) => list(name)),
  list('roles', { asksMore: true }),
  list('reservations', { asksMore: true }),
  { name: 'all-offers', title: '`offers -A`', open: byCommand('offers -A', /marathon-0/), asksMore: true },
  list('top', { open: byCommand('view top', /^━ Top [1-9][^]* [\d.]+\/[\d.]+ /m), asksMore: true }),
  {
    name: 'overview',
    title: 'the overview',
    open: byKey('v', /▸ rack[^]*Needs attention/),
    moves: { keys: [KEYS.right, KEYS.left], reach: 10, read: (ui) => /▸ .*/.exec(ui.text)?.[0] },
    asksMore: true,
  },
  {
    name: 'why',
    title: '`why`',
    open: (ui) => byKey('5', /^━ Messages/m)(ui).then(() => byKey('w', 'What needs attention')(ui)),
    moves: TYPING,
    asksMore: true,
  },
  log('log', 'a log of 10 GB', [KEYS.up, KEYS.down], false),
  log('log-pages', 'the same log, Page Up', [KEYS.pageUp, KEYS.pageDown], true),
];

export const VIEW_NAMES = VIEWS.map(({ name }) => name);

/** The tasks come first, since the others are compared with them. */
export const chosenViews = (names: string[]): [View, ...View[]] => [
  list('tasks'),
  ...VIEWS.filter(({ name }) => names.includes(name)),
];

/** Makes the open view ready for its keys. */
export async function movesIn(view: View, ui: Screen): Promise<Moves> {
  const rows = Number(/ (\d+)/.exec(HEADING.exec(ui.text)?.[0] ?? '')?.[1] ?? 0);
  const moves = view.moves ?? (rows > 1 ? { keys: ARROWS, reach: Math.min(rows - 1, 7), read: selectedRow } : TYPING);
  if (moves === TYPING) await ui.openCommandLine();
  await ui.until('the view to fill', () => moves.read(ui));
  return moves;
}
