import { messageOf } from '../../util/errors.js';
import { quote } from '../../util/text.js';
import type { App } from '../app.js';
import { askIfFree } from '../dialogs/confirmation.js';
import { quiet, span } from '../draw/text.js';
import { StreamPage } from '../pages/stream.js';

/** The exit codes for bad input and for a name that means nothing, which retyping can mend. */
const MISTYPED = [2, 3];

/** One line of output becomes the notice, and more open a page. Gives the complaint, if the line was mistyped. */
export async function runCommand(app: App, line: string): Promise<string | undefined> {
  const page = new StreamPage(`:${line}`);
  let opened = false;
  app.commands.add(page.closing);
  app.say(`Running ${quote(line)}… Ctrl-C stops it.`, 'busy');

  const write = (text: string): void => {
    page.append(text);
    if (page.lineCount === 1) app.say(page.firstLine, 'busy');
    if (page.lineCount > 1 && !opened) {
      opened = true;
      page.notes = [quiet(' running')];
      app.notice = undefined;
      app.open(page);
    }
    app.redraw();
  };
  const code = await app.host
    .runCommand(line, {
      signal: page.closing.signal,
      columns: app.terminal.size.width - 3,
      write,
      confirm: (plan) => askIfFree(app, plan),
    })
    .catch((error: unknown) => (write(`${messageOf(error)}\n`), 1));
  app.commands.delete(page.closing);

  page.notes = code === 0 ? [] : [span(` failed with exit code ${code}`, 'bad')];
  if (page.closing.signal.aborted) app.say(`Stopped ${quote(line)}.`);
  else if (opened) app.redraw();
  else if (code === 0) app.say(page.firstLine || `Done: ${line}`, 'good');
  else app.say(page.firstLine || `${quote(line)} failed with exit code ${code}.`, 'bad');
  return !opened && MISTYPED.includes(code) && page.firstLine ? page.firstLine : undefined;
}
