// Asks the daemon's question. It opens before the question has come, so that keys typed ahead reach nothing else.
import type { Plan } from '../../rpc/actions.js';
import { deferred } from '../../util/async.js';
import { MesosError } from '../../util/errors.js';
import { count, quote } from '../../util/text.js';
import type { App } from '../app.js';
import { paragraph, quiet, span, strong, wrap, type Line } from '../draw/text.js';
import type { Key } from '../terminal/keyboard.js';
import { BURST_MS, harmless, nothing, type Meaning, type TimedKey } from '../typing-guard.js';
import type { Dialog, Hint } from './dialog.js';
import { Field } from './field.js';

type Question = Pick<Plan, 'question' | 'details' | 'tasks' | 'mustType'>;

const CANCELS = ['esc', 'n', 'q'];

export class Confirmation implements Dialog {
  readonly title = 'Confirm';
  readonly shade = 'warning';
  private plan: Question | undefined;
  private drawnAt = Infinity;
  private readonly typed = new Field();
  private readonly answer = deferred<boolean | string>();

  constructor(private readonly app: App) {
    app.dialog = this;
  }

  get hints(): Hint[] {
    if (!this.plan) return [['esc', 'cancel']];
    return [
      [this.plan.mustType ? 'enter' : 'y', 'confirm'],
      [this.plan.mustType ? 'esc' : 'n', 'cancel'],
    ];
  }

  ask(plan: Question): Promise<boolean | string> {
    this.plan = plan;
    this.app.redraw();
    return this.answer.promise;
  }

  close(answer: boolean | string = false): void {
    if (this.app.dialog === this) this.app.dialog = undefined;
    this.answer.resolve(answer);
  }

  lines(width: number, height: number): Line[] {
    if (!this.plan) return [[quiet('Finding what is at stake…')]];
    this.drawnAt = Math.min(this.drawnAt, this.app.now());
    const { question, details, tasks, mustType } = this.plan;
    const stakes = details.length > 0 ? details : tasks.map((task) => task.id);
    const first = wrap(question, width).map((text) => [strong(text)]);
    const last = mustType ? [[span(`Type ${mustType} to confirm: `), ...this.typed.line(width / 2)]] : [];
    const room = Math.max(1, height - first.length - last.length - 1);
    const body = stakes.slice(0, room + 1).flatMap((text) => paragraph(text, width));
    const more = quiet(`… and more. In all, this affects ${count(tasks.length, 'task')}.`);
    return [...first, ...(body.length > room ? [...body.slice(0, room - 1), [more]] : body), ...last];
  }

  meaningOf(key: TimedKey): Meaning | undefined {
    const word = this.plan?.mustType;
    if (word ? key.name !== 'enter' : CANCELS.includes(key.name)) return undefined;
    if (key.name === 'paste') return nothing('Pasted text never answers a question.');
    if (!word && key.name !== 'y') return nothing('Press y to confirm, or n to cancel.');
    const object = (why: string) => () => void (this.app.objection = why);
    if (word && this.typed.text !== word)
      return harmless(object(`Type ${quote(word)} exactly, or press Esc to cancel.`));
    // Only a key pressed by itself, at a question that is on screen, is an answer.
    if (key.at < this.drawnAt || key.inBurst)
      return harmless(object(`That came too soon. Read the question, then press ${word ? 'Enter' : 'y'} by itself.`));
    const run = (): void => this.close(word ?? true);
    // A quick one may be the second letter of a word, so it waits as a key that asks nothing does.
    return word ? harmless(run) : { effect: key.at - this.drawnAt < BURST_MS ? 'changes' : 'confirms', run };
  }

  press(key: Key): void {
    if (this.plan?.mustType && key.name !== 'esc') this.typed.press(key);
    else this.close();
  }

  /** Left open, the question could be answered by the first letter of the next word. */
  onTyping(): void {
    if (!this.plan?.mustType) this.close();
  }
}

/** For a question that comes unannounced. In the place of an open dialog, it would take what is being typed there. */
export function askIfFree(app: App, plan: Question): Promise<boolean | string> {
  if (!app.dialog) return new Confirmation(app).ask(plan);
  const why = `Nothing was done, because a dialog was open when this question came: ${plan.question}`;
  return Promise.reject(new MesosError('refused', why));
}
