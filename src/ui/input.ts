// Runs each key in the order typed, unless the guard takes it for part of a word.
import { quote } from '../util/text.js';
import type { App } from './app.js';
import { withKeys } from './binding.js';
import { meaningOf } from './meaning.js';
import type { Key } from './terminal/keyboard.js';
import { PAUSE_MS, TypingGuard, type Meaning, type TimedKey, type Verdict } from './typing-guard.js';

/** How long keys wait for the rows that they act on. After that they act on what the screen shows. */
const PATIENCE_MS = 2000;
/** A notice is given this long to be read before a key clears it. */
const NOTICE_MS = 4000;
const MOST_QUOTED = 30;

export class Input {
  private readonly queue: TimedKey[] = [];
  private readonly guard: TypingGuard;
  /** The key that waits to see whether a word follows it. */
  private waiting: TimedKey | undefined;
  private timer: NodeJS.Timeout | undefined;
  /** The end of what was refused since a key last ran, and why the first of it was. */
  private refused: { text: string; why: string | undefined; at: number } | undefined;

  constructor(private readonly app: App) {
    this.guard = new TypingGuard(app.now);
  }

  take(keys: Key[]): void {
    const at = this.app.now();
    // All are queued first, so that each is judged with the next in sight.
    for (const key of keys) {
      if (key.name === 'ctrl+c') this.interrupt();
      else this.queue.push({ ...key, at });
    }
    this.drain();
  }

  /** In `/web`, Enter, `x` typed faster than the daemon answers, `x` waits for the filtered rows, and so does what follows it. */
  drain(timeIsUp = false): void {
    const { app, queue, guard } = this;
    for (let key = queue[0]; key && app.terminal.taken; key = queue[0]) {
      const meaning = meaningOf(app, key);
      const patienceMs = meaning.effect !== 'none' && meaning.early ? key.at + PATIENCE_MS - app.now() : 0;
      if (patienceMs > 0) return this.drainAfter(patienceMs);
      // Only the timer ends a wait, because it alone has seen that no key lies unread.
      if (this.waiting === key && queue.length === 1 && !timeIsUp) return;
      const verdict = guard.judge(key, meaning.effect, queue[1]);
      if (verdict === 'wait') {
        this.waiting = key;
        return this.drainAfter(guard.waitMs(key));
      }
      queue.shift();
      app.keysPressed++;
      if (verdict === 'run') this.run(meaning);
      else if (verdict !== 'doubled') this.refuse(key, meaning, verdict);
    }
    // What is left was typed for whoever has the terminal now.
    queue.length = 0;
  }

  private drainAfter(ms: number): void {
    clearTimeout(this.timer);
    const resume = (): void => {
      this.drain(true);
      this.app.redraw();
    };
    // After a stall, timers run before the keys that came meanwhile are read.
    this.timer = setTimeout(() => setImmediate(resume), ms).unref();
  }

  private run(meaning: Meaning): void {
    const { app } = this;
    this.refused = app.objection = undefined;
    if (app.notice && app.notice.tone !== 'busy' && Date.now() - app.notice.at > NOTICE_MS) app.notice = undefined;
    if (meaning.effect !== 'none') meaning.run();
  }

  private refuse(key: TimedKey, meaning: Meaning, verdict: Verdict): void {
    const { app } = this;
    if (verdict === 'hasty') {
      app.objection = 'The form was opened and filled in without a pause. Check it, then press Enter.';
    } else if (verdict === 'stray' && meaning.effect === 'none') {
      this.refused = { text: '', why: meaning.why, at: key.at };
      app.objection = meaning.why;
    } else {
      const before = this.refused && key.at - this.refused.at < PAUSE_MS ? this.refused : { text: '', why: undefined };
      const text = (before.text + (key.text ?? '')).slice(-MOST_QUOTED);
      this.refused = { text, why: before.why, at: key.at };
      const what = quote(text || key.name);
      app.objection = before.why
        ? `${before.why} Ignored ${what} after it.`
        : `Ignored ${what}, typed in a burst. ${withKeys(app, 'Pause before a key, or press {filter} to search.')}`;
      if (key.text !== undefined) app.dialog?.onTyping?.();
    }
  }

  /** As in a shell, Ctrl-C ends the innermost thing: a dialog, a running command, or the UI. */
  private interrupt(): void {
    const { app } = this;
    this.drain();
    this.queue.length = 0;
    app.objection = undefined;
    if (!app.terminal.taken) return;
    if (app.dialog) app.dialog.press({ name: 'esc' });
    else if (app.commands.size > 0) for (const command of app.commands) command.abort();
    else app.quit();
  }
}
