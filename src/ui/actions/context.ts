// Moves the UI to another cluster. It gets a new App, so that nothing of the old one can be seen or acted on.
import type { ContextSwitch, UiHost } from '../../rpc/ui-host.js';
import { messageOf } from '../../util/errors.js';
import { quote } from '../../util/text.js';
import type { App } from '../app.js';
import type { Dialog } from '../dialogs/dialog.js';
import { span } from '../draw/text.js';
import { OverviewPage } from '../pages/overview.js';

/** Keys that are typed meanwhile were meant for a screen that nobody has seen, so they reach neither cluster. */
const waiting = (app: App, name: string): Dialog => ({
  hints: [['esc', 'cancel']],
  lines: () => [[span(` … Switching to ${name}`, 'busy')]],
  press(key) {
    if (key.name === 'esc') app.dialog = undefined;
  },
});

async function makeCurrent(app: App, line: string): Promise<void> {
  let output = '';
  const write = (text: string): void => void (output += text);
  const { signal } = new AbortController();
  const code = await app.host.runCommand(line, { signal, write, columns: 80, confirm: async () => false });
  const said = `${app.notice?.message ?? ''} ${code === 0 ? '' : 'It did not become the current context. '}${output}`;
  app.say(said.trim().replaceAll('\n', ' '), code === 0 ? app.notice?.tone : 'bad');
}

/** Gives the complaint, if the UI stays where it is. */
export async function switchContext(old: App, line: string, wish: ContextSwitch): Promise<string | undefined> {
  const dialog = (old.dialog = waiting(old, wish.name));
  let host: UiHost;
  try {
    host = await wish.open();
  } catch (error) {
    if (old.dialog !== dialog) return undefined;
    old.dialog = undefined;
    old.say(messageOf(error), 'bad');
    return messageOf(error);
  }
  if (old.dialog !== dialog) {
    host.daemon.close();
    return undefined;
  }

  const unfinished = old.notice?.tone === 'busy' ? ` Stopped waiting for ${quote(old.notice.message)}.` : '';
  const stopped = old.commands.size > 0 ? ' The command that was running is stopped.' : unfinished;
  const wasOnOverview = old.pages[0] instanceof OverviewPage;
  const app = old.replace(host);
  if (old.focus !== 'offers') app.show(old.focus);
  if (wasOnOverview) app.open(new OverviewPage(app));
  app.say(`Switched to ${wish.name}${app.readOnly ? ', read-only' : ''}.${stopped}`, stopped ? 'warning' : 'good');
  if (wish.makesCurrent) await makeCurrent(app, line);
  return undefined;
}
