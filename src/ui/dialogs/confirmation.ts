// Asks the daemon's question. It opens before the question has come, so that keys typed ahead reach nothing else.
import { deferred } from '../../mesos/async.js';
import { count } from '../../mesos/text.js';
import type { Plan } from '../../rpc/actions.js';
import type { App } from '../app.js';
import { paragraph, quiet, span, strong, wrap, type Line } from '../draw/text.js';
import type { Key } from '../terminal/keyboard.js';
import type { Dialog, Hint } from './dialog.js';
import { Field } from './field.js';

type Question = Pick<Plan, 'question' | 'details' | 'tasks' | 'mustType'>;

export class Confirmation implements Dialog {
  readonly title = 'Confirm';
  readonly shade = 'warning';
  private plan: Question | undefined;
  private seen = false;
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
    this.seen = true;
    const { question, details, tasks, mustType } = this.plan;
    const stakes = details.length > 0 ? details : tasks.map((task) => task.id);
    const first = wrap(question, width).map((text) => [strong(text)]);
    const last = mustType ? [[span(`Type ${mustType} to confirm: `), ...this.typed.line(width / 2)]] : [];
    const room = Math.max(1, height - first.length - last.length - 1);
    const body = stakes.slice(0, room + 1).flatMap((text) => paragraph(text, width));
    const more = quiet(`… and more, with ${count(tasks.length, 'task')} at stake in all`);
    return [...first, ...(body.length > room ? [...body.slice(0, room - 1), [more]] : body), ...last];
  }

  press(key: Key): void {
    const word = this.plan?.mustType;
    if (key.name === 'esc') this.close();
    else if (word && key.name !== 'enter') this.typed.press(key);
    else if (key.name === 'n' || key.name === 'q') this.close();
    // Only a key pressed by itself, at a question that was drawn, is an answer.
    else if (!this.seen || key.inBurst) return;
    else if (word ? this.typed.text === word : key.name === 'y') this.close(word ?? true);
  }
}
