import { restoreEnvironment } from './draw/force-styles.js';
import type { UiHost } from '../rpc/ui-host.js';
import { deferred } from '../util/async.js';
import { messageOf } from '../util/errors.js';
import { App } from './app.js';
import { Painter } from './draw/painter.js';
import { composeScreen } from './draw/screen.js';
import { paletteOf } from './draw/theme.js';
import { farewell, farewells, placeName } from './farewell.js';
import { History } from './history.js';
import { Input } from './input.js';
import { loadSettings } from './load-settings.js';
import { Terminal } from './terminal/terminal.js';

restoreEnvironment();

/** How long the first frame waits for the daemon's rows. */
const FIRST_FRAME_MS = 250;

export async function runUi(host: UiHost): Promise<void> {
  const settings = await loadSettings(host.configPath);
  const ended = deferred();
  let running = true;
  let started = false;
  let nextFrame: NodeJS.Immediate | undefined;
  let nextTick: NodeJS.Timeout | undefined;

  function quit(): void {
    running = false;
    ended.resolve();
  }

  function redraw(): void {
    nextFrame ??= setImmediate(() => paint(false));
  }

  function paint(urgent: boolean): void {
    input.drain();
    clearImmediate(nextFrame);
    clearTimeout(nextTick);
    nextFrame = undefined;
    if (!running) return;
    const { size } = terminal;
    const now = Date.now();
    const { rows, changesEveryMs } = composeScreen(app, size, now);
    app.cluster.watch(!app.readOnly && (app.view === 'offers' || app.panesInSight.includes(app.panes.offers)));
    // A frame of empty panes would only delay the full one that is about to follow.
    const loaded = app.cluster.status !== undefined && app.panesInSight.every((pane) => pane.settled);
    if (started || urgent || loaded) painter.paint(rows, size.width);
    started ||= urgent || loaded;
    if (Number.isFinite(changesEveryMs)) nextTick = setTimeout(redraw, changesEveryMs - (now % changesEveryMs));
  }

  const terminal = new Terminal({
    onKeys: (keys) => {
      input.take(keys);
      paint(true);
    },
    onCleared: () => {
      painter.reset();
      redraw();
    },
    onEnd: (exitCode) => process.exit(exitCode),
  });
  const history = new History();
  /** What stays behind on the clusters that the UI has left, by their names. */
  const leftBehind = new Map<string, string>();

  function begin(on: UiHost): { app: App; input: Input; painter: Painter } {
    const first = new App({
      host: on,
      settings,
      history,
      terminal,
      replace,
      redraw,
      quit,
      now: () => performance.now(),
    });
    const palette = paletteOf(settings.theme, on.context?.colour);
    return { app: first, input: new Input(first), painter: new Painter(palette, (text) => terminal.write(text)) };
  }

  function replace(next: UiHost): App {
    leftBehind.set(placeName(app), farewell(app));
    painter.reset();
    app.close();
    app.host.daemon.close();
    ({ app, input, painter } = begin(next));
    leftBehind.delete(placeName(app));
    // No row of the old cluster may stand under the new one's name while the first frame is drawn.
    terminal.clear();
    return app;
  }

  function saveHistory(): void {
    try {
      history.save();
    } catch (error) {
      process.stderr.write(`Warning: the history was not saved. ${messageOf(error)}\n`);
    }
  }

  let { app, input, painter } = begin(host);
  try {
    history.load();
  } catch (error) {
    app.say(`There is no history. ${messageOf(error)}`, 'warning');
  }
  if (settings.problem) app.say(`${settings.problem} Using the defaults.`, 'bad');
  // First, because giving back a terminal that has gone away ends the process there.
  process.prependListener('exit', saveHistory);

  terminal.enter();
  setTimeout(() => started || paint(true), FIRST_FRAME_MS).unref();
  await ended.promise;
  terminal.leave();
  clearTimeout(nextTick);
  app.close();
  saveHistory();
  process.stdout.write(farewells(leftBehind, app));
}
