// Hands each key to the dialog or to its binding, in the order typed.
import type { App } from './app.js';
import { bindingFor, type Binding } from './keymap.js';
import type { Key } from './terminal/keyboard.js';

/** How long keys wait for the rows that they act on. After that they act on what the screen shows. */
const PATIENCE_MS = 2000;
/** A notice is given this long to be read before a key clears it. */
const NOTICE_MS = 4000;

export class Input {
  private readonly queue: Key[] = [];
  private patience: NodeJS.Timeout | undefined;

  constructor(private readonly app: App) {}

  take(keys: Key[]): void {
    for (const key of keys) {
      if (key.name === 'ctrl+c') this.interrupt();
      else this.queue.push(key);
      this.drain();
    }
  }

  /** In `/web`, Enter, `x` typed faster than the daemon answers, `x` waits for the filtered rows, and so does what follows it. */
  drain(impatient = false): void {
    const { app, queue } = this;
    for (let key = queue[0]; key; key = queue[0]) {
      const binding = app.dialog ? undefined : bindingFor(app, key.name);
      if (binding && !impatient && this.mustWait(binding)) {
        this.patience ??= setTimeout(() => {
          this.drain(true);
          app.redraw();
        }, PATIENCE_MS);
        return;
      }
      queue.shift();
      clearTimeout(this.patience);
      this.patience = undefined;
      this.press(key, binding);
    }
  }

  private mustWait({ needs }: Binding): boolean {
    const { pane, cluster } = this.app;
    if (!pane || !needs || cluster.detached) return false;
    return needs === 'row' ? !pane.settled : pane.outdated;
  }

  private press(key: Key, binding: Binding | undefined): void {
    const { app } = this;
    app.keysPressed++;
    if (app.notice && app.notice.tone !== 'busy' && Date.now() - app.notice.at > NOTICE_MS) app.notice = undefined;
    if (key.name === 'ctrl+z') app.terminal.suspend();
    else if (app.dialog) app.dialog.press(key);
    else if (key.name === 'paste') app.say('Pasted text goes only into a field, and none is open.');
    else if (binding?.action && app.readOnly) app.say(`Cannot ${binding.label}: this UI is read-only.`, 'bad');
    else binding?.run(app);
  }

  /** As in a shell, Ctrl-C ends the innermost thing: a dialog, a running command, or the UI. */
  private interrupt(): void {
    const { app } = this;
    this.queue.length = 0;
    if (app.dialog) app.dialog.press({ name: 'esc' });
    else if (app.commands.size > 0) for (const command of app.commands) command.abort();
    else app.quit();
  }
}
