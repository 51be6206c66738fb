import { restoreEnvironment } from './draw/force-styles.js';
import type { UiHost } from '../rpc/ui-host.js';
import { deferred } from '../util/async.js';
import { App } from './app.js';
import { Painter } from './draw/painter.js';
import { composeScreen } from './draw/screen.js';
import { farewell } from './farewell.js';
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
    if (started || urgent || loaded) painter.paint(rows, size.width, urgent || !started);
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
  const painter = new Painter(settings.theme, (text) => terminal.write(text));
  const app = new App({ host, settings, terminal, redraw, quit, now: () => performance.now() });
  const input = new Input(app);
  if (settings.problem) app.say(`${settings.problem} Using the defaults.`, 'bad');

  terminal.enter();
  setTimeout(() => started || paint(true), FIRST_FRAME_MS).unref();
  await ended.promise;
  terminal.leave();
  clearTimeout(nextTick);
  app.cluster.close();
  for (const page of app.pages) page.close();
  for (const command of app.commands) command.abort();
  process.stdout.write(farewell(app));
}
