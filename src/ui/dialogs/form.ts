// A box of fields and switches. What was typed outlives a refusal.
import { codeOf, messageOf } from '../../util/errors.js';
import type { App } from '../app.js';
import { pad, paragraph, quiet, span, strong, type Line } from '../draw/text.js';
import type { Key } from '../terminal/keyboard.js';
import { nothing, type Meaning } from '../typing-guard.js';
import type { Dialog, Hint } from './dialog.js';
import { Field } from './field.js';

export interface Entry {
  label: string;
  value?: string;
  /** Shown while a field is empty, and beside a switch. */
  help?: string;
  /** Its value is `on` or empty. */
  isSwitch?: boolean;
}

export interface FormSpec<Name extends string> {
  /** Names the draft that a refusal leaves. */
  id: string;
  title: string;
  /** What Enter does. */
  verb: string;
  entries: Record<Name, Entry>;
  /** Lines under the entries, which follow what is typed. */
  note?: (values: Record<Name, string>, width: number) => Line[];
  /** Throws to keep the form open. The form closes while the promise is pending, and comes back if that rejects. */
  submit: (values: Record<Name, string>) => Promise<unknown>;
}

export class Form<Name extends string> implements Dialog {
  readonly title: string;
  private readonly rows: (Entry & { name: string; field: Field })[];
  private at = 0;
  private problem: string | undefined;

  constructor(
    private readonly app: App,
    private readonly spec: FormSpec<Name>,
  ) {
    const draft = app.drafts.get(spec.id);
    app.drafts.delete(spec.id);
    this.title = spec.title;
    this.rows = Object.entries<Entry>(spec.entries).map(([name, entry]) => ({
      ...entry,
      name,
      field: new Field(draft?.[name] ?? entry.value),
    }));
  }

  get hints(): Hint[] {
    const hints: Hint[] = [['enter', this.spec.verb]];
    if (this.rows.length > 1) hints.push(['tab', 'next field']);
    if (this.rows[this.at]?.isSwitch) hints.push(['space', 'switch']);
    return [...hints, ['esc', 'cancel']];
  }

  lines(width: number): Line[] {
    const indent = Math.max(...this.rows.map((row) => row.label.length)) + 4;
    const entries = this.rows.map(({ label, field, help = '', isSwitch }, index): Line => {
      const focused = index === this.at;
      const name = focused ? strong(pad(`▸ ${label}`, indent), 'accent') : span(pad(`  ${label}`, indent));
      if (isSwitch) return [name, { text: field.text ? '[x]' : '[ ]', inverse: focused }, quiet(` ${help}`)];
      if (focused) return [name, ...field.line(width - indent, help)];
      return [name, field.text ? span(field.text.slice(0, width * 8)) : quiet(help)];
    });
    const below = this.problem ? paragraph(`✗ ${this.problem}`, width, 'bad') : this.spec.note?.(this.values, width);
    return [...entries, ...(below?.slice(0, 5) ?? [])];
  }

  meaningOf({ name, text }: Key): Meaning | undefined {
    if (name === 'enter') return { effect: 'submits', run: () => this.submit() };
    if (!this.rows[this.at]?.isSwitch || text === undefined || name === 'space') return undefined;
    return nothing('This is a switch. Press Space to turn it on or off, or Tab for a field.');
  }

  press(key: Key): void {
    const { rows } = this;
    const row = rows[this.at];
    this.problem = undefined;
    if (key.name === 'esc') this.app.dialog = undefined;
    else if (key.name === 'tab' || key.name === 'down') this.at = (this.at + 1) % rows.length;
    else if (key.name === 'shift+tab' || key.name === 'up') this.at = (this.at + rows.length - 1) % rows.length;
    else if (!row?.isSwitch) row?.field.press(key);
    else if (['space', 'left', 'right'].includes(key.name)) row.field.text = row.field.text ? '' : 'on';
  }

  private get values(): Record<Name, string> {
    return Object.fromEntries(this.rows.map(({ name, field }) => [name, field.text])) as Record<Name, string>;
  }

  private submit(): void {
    const { app, spec, values } = this;
    const { keysPressed } = app;
    app.dialog = this.problem = undefined;
    try {
      spec.submit(values).catch((error: unknown) => {
        if (codeOf(error) === 'aborted') return app.report(error);
        // Coming back under the operator's fingers would swallow their keys, so then the draft waits for next time.
        if (app.keysPressed === keysPressed) return this.refuse(error);
        app.drafts.set(spec.id, values);
        app.report(error);
      });
    } catch (error) {
      this.refuse(error);
    }
  }

  private refuse(error: unknown): void {
    this.problem = messageOf(error);
    this.app.dialog = this;
    this.app.notice = undefined;
    this.app.redraw();
  }
}

/** Puts the label in front of the parser's complaint, since a form has several fields. */
export function parseEntry<T>(label: string, text: string, parse: (text: string) => T): T {
  try {
    return parse(text.trim());
  } catch (error) {
    throw new Error(`${label}: ${messageOf(error)}`, { cause: error });
  }
}

export function parseCount(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new Error('write a whole number, such as 3.');
  return Number(text);
}
