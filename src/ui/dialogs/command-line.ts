// The `:` line: any subcommand, a view's name and `context NAME`, with completion and history.
import { printable } from '../../util/text.js';
import { runCommand } from '../actions/command.js';
import { switchContext } from '../actions/context.js';
import type { App } from '../app.js';
import { pad, paragraph, quiet, span, strong, widthOf, type Line } from '../draw/text.js';
import { Recall } from '../history.js';
import { goTo, isShortCut, PLACE_NAMES } from '../places.js';
import type { Key } from '../terminal/keyboard.js';
import { MORE_VIEWS } from '../views.js';
import type { Dialog, Hint } from './dialog.js';
import { Field } from './field.js';

const MOST_LINES = 10;
const SUGGESTIONS = `Go to: ${[...MORE_VIEWS, 'overview', 'context NAME'].join(', ')}`;

function commonStart([first = '', ...others]: string[]): string {
  let length = first.length;
  while (others.some((word) => !word.startsWith(first.slice(0, length)))) length--;
  return first.slice(0, length);
}

function grid(words: string[], width: number): Line[] {
  const cell = Math.min(width, words.reduce((widest, word) => Math.max(widest, widthOf(word)), 0) + 2);
  const across = Math.floor(width / cell);
  const height = Math.ceil(words.length / across);
  const lines = Array.from({ length: height > MOST_LINES ? MOST_LINES - 1 : height }, (_, y) =>
    words.slice(y * across, (y + 1) * across).map((word) => span(pad(printable(word), cell))),
  );
  return height > MOST_LINES ? [...lines, [quiet(`and ${words.length - lines.length * across} more`)]] : lines;
}

/** Gives the complaint, if the line was mistyped. */
async function obey(app: App, line: string): Promise<string | undefined> {
  const [command, name = ''] = line.split(/\s+/);
  if (command === 'view') return goTo(app, name);
  if (isShortCut(line)) return goTo(app, line);
  const wish = app.host.switchIn(line);
  return wish ? switchContext(app, line, wish) : runCommand(app, line);
}

async function completions({ host }: App, line: string): Promise<string[]> {
  const [, view] = /^view +(\S*)$/.exec(line) ?? [];
  if (view !== undefined) return PLACE_NAMES.filter((name) => name.startsWith(view));
  return [...(await host.complete(line).catch(() => [])), ...('view'.startsWith(line) ? ['view'] : [])];
}

export class CommandLine implements Dialog {
  readonly hints: Hint[] = [
    ['enter', 'run'],
    ['tab', 'complete'],
    ['↑↓', 'history'],
    ['esc', 'cancel'],
  ];
  private readonly field = new Field();
  private candidates: string[] = [];
  private problem = '';
  private readonly recall: Recall;
  /** Keys typed while a completion is on its way. They apply after it. */
  private typedAhead: Key[] | undefined;

  constructor(private readonly app: App) {
    this.recall = new Recall(app.history.commands);
  }

  lines(width: number): Line[] {
    const above = this.problem ? paragraph(`✗ ${this.problem}`, width - 1, 'bad') : grid(this.candidates, width - 1);
    if (above.length === 0 && this.field.text === '') above.push(...paragraph(SUGGESTIONS, width - 1, 'quiet'));
    const prompt = [strong(' :', 'accent'), ...this.field.line(width - 2, 'a subcommand, such as: submit job.yaml')];
    return [...above.slice(0, MOST_LINES).map((line) => [{ text: ' ' }, ...line]), prompt];
  }

  press(key: Key): void {
    const { app, field } = this;
    if (this.typedAhead && key.name !== 'esc') return void this.typedAhead.push(key);
    this.candidates = [];
    this.problem = '';
    if (key.name === 'esc' || (key.name === 'backspace' && field.text === '')) app.dialog = undefined;
    else if (key.name === 'enter') void this.run(field.text);
    else if (key.name === 'tab') void this.complete();
    else if (['up', 'down', 'ctrl+p', 'ctrl+n'].includes(key.name))
      field.text = this.recall.step(key.name === 'up' || key.name === 'ctrl+p', field.text);
    else field.press(key);
  }

  private async complete(): Promise<void> {
    const { app, field } = this;
    const typedAhead: Key[] = (this.typedAhead = []);
    const words = await completions(app, field.text);
    const start = field.text.replace(/\S*$/, '');
    const completed = start + commonStart(words) + (words.length === 1 && !words[0]?.endsWith('/') ? ' ' : '');
    if (completed.length >= field.text.length) field.text = completed;
    this.candidates = words.length > 1 ? words : [];
    this.typedAhead = undefined;
    for (const key of typedAhead) if (app.dialog === this) this.press(key);
    app.redraw();
  }

  private async run(typed: string): Promise<void> {
    const { app } = this;
    const line = typed.trim();
    app.dialog = undefined;
    if (line === '') return;
    if (line === 'q' || line === 'quit') return app.quit();
    app.history.commands.add(typed);
    const { keysPressed } = app;
    const complaint = await obey(app, line);
    if (complaint === undefined || app.keysPressed !== keysPressed) return;
    this.problem = complaint;
    app.dialog = this;
    app.notice = undefined;
    app.redraw();
  }
}
