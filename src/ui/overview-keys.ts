// The keys of the overview, for the key table.
import type { Binding } from './binding.js';
import { OverviewPage } from './pages/overview.js';

function onMap(keys: string, label: string, help: string, run: (page: OverviewPage) => unknown): Binding {
  return {
    keys: keys.split(' '),
    label,
    help,
    group: 'In the overview',
    when: (app) => app.page instanceof OverviewPage,
    run: (app) => void run(app.page as OverviewPage),
  };
}

const moving = { effect: 'moves', hinted: () => false } as const;

// prettier-ignore
export const OVERVIEW_KEYS: Record<string, Binding> = {
  overview: { keys: ['v'], label: 'overview', help: 'Show the overview of the whole cluster',
    hinted: () => false, run: (app) => app.showPage(new OverviewPage(app)) },
  cellAgents: onMap('enter', 'agents', 'List the agents of the selected cell or group', (page) => page.openSelected()),
  groupBy: onMap('b', 'group by', 'Group the map by the next attribute', (page) => page.groupByNext()),
  cellLeft: { ...onMap('left h', 'move', 'Move left on the map', (page) => page.step(-1)), ...moving },
  cellRight: { ...onMap('right l', 'move', 'Move right on the map', (page) => page.step(1)), ...moving },
};
