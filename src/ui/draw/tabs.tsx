// The line of tabs, as roomy as the screen allows.
import { VIEWS, type ViewName } from '../../views/index.js';
import type { App } from '../app.js';
import { keyOf } from '../binding.js';
import { BINDINGS } from '../bindings.js';
import { OverviewPage } from '../pages/overview.js';
import { MORE_VIEWS, TABS } from '../views.js';
import type { ScreenRow } from './painter.js';
import { TextLine } from './parts.js';
import { lineWidth, quiet, span, strong, type Line } from './text.js';

interface Tab {
  key: string;
  name: string;
  focused: boolean;
}

function tabLine(all: Tab[], padded: boolean): Line {
  const [inside, between] = padded ? [' ', ''] : ['', ' '];
  return all.flatMap((tab): Line => {
    const key = inside + tab.key;
    const name = `${tab.key === ':' ? '' : ' '}${tab.name}`.trimEnd() + inside;
    if (!tab.focused) return [strong(between + key), quiet(name)];
    return [span(between), { ...strong(key + name, 'context'), inverse: true }];
  });
}

/** From the roomiest to the tightest. The tab that has the focus always shows, with its name. */
function* choices(app: App): Generator<Line> {
  const onOverview = app.pages[0] instanceof OverviewPage;
  const tab = (key: string, name: string, view: ViewName): Tab => ({
    key,
    name,
    focused: view === app.focus && !onOverview,
  });
  const long = TABS.map((view) => tab(keyOf(app, view), VIEWS[view].title, view));
  const short = TABS.map((view) => tab(keyOf(app, view), VIEWS[view].short ?? VIEWS[view].title, view));
  const overview = { key: app.settings.keys['overview']?.[0] ?? ':', name: 'Overview', focused: onOverview };
  const more = MORE_VIEWS.map((view) => {
    // `maintenance` also names a key that acts on agents.
    const [key] = (!BINDINGS[view]?.views && app.settings.keys[view]) || [];
    return key ? tab(key, VIEWS[view].title, view) : tab(':', view, view);
  }).sort((a, b) => Number(a.key === ':') - Number(b.key === ':'));
  const rest = [overview, ...more.filter(({ focused }) => focused)];
  yield tabLine([...long, overview, ...more], true);
  yield tabLine([...long, ...rest], true);
  const all = [...short, ...rest];
  yield tabLine(all, true);
  const bare = (each: Tab): Tab => (each.focused ? each : { ...each, name: '' });
  for (let named = short.length; named >= 0; named--)
    yield tabLine([...short.slice(0, named), ...short.slice(named).map(bare), ...rest], false);
  yield tabLine(all.map(bare), false);
}

export function tabs(app: App, width: number): ScreenRow {
  let line: Line = [];
  for (line of choices(app)) if (lineWidth(line) <= width) break;
  return <TextLine line={line} />;
}
