// What was typed after `:` and `/`, kept from one run to the next.
import { join } from 'node:path';
import { stateFolder } from '../system/folders.js';
import { readVersionedJson, writeVersionedJson } from '../system/private-files.js';
import { clamp } from './pane.js';

const VERSION = 1;
const MOST_ENTRIES = 200;

const pathOfHistory = (): string => join(stateFolder(), 'ui-history.json');

const joined = (older: string[], newer: string[]): string[] =>
  [...new Set([...older, ...newer].reverse())].slice(0, MOST_ENTRIES).reverse();

/** Oldest first, and each entry once. */
export class Entries {
  all: string[] = [];
  /** Those of this run that may be stored. */
  added: string[] = [];

  /** As in a shell, what is typed after a space is not stored, so that a secret can stay off the disk. */
  add(typed: string): void {
    const text = typed.trim();
    if (text === '') return;
    this.all = joined(this.all, [text]);
    if (!typed.startsWith(' ')) this.added = joined(this.added, [text]);
  }
}

/** A walk back through the entries, which ends where it began: at what had been typed. */
export class Recall {
  private stepsBack = 0;
  private typed = '';

  constructor(private readonly entries: Entries) {}

  isShowing(text: string): boolean {
    return this.stepsBack > 0 && text === this.entries.all.at(-this.stepsBack);
  }

  step(back: boolean, text: string): string {
    const { all } = this.entries;
    if (this.stepsBack === 0) this.typed = text;
    this.stepsBack = clamp(this.stepsBack + (back ? 1 : -1), 0, all.length);
    return all[all.length - this.stepsBack] ?? this.typed;
  }
}

function readStored(): Record<'commands' | 'filters', string[]> {
  const stored = readVersionedJson<Record<string, unknown>>(pathOfHistory(), VERSION);
  const textsIn = (list: unknown): string[] => [list].flat().filter((entry) => typeof entry === 'string');
  return { commands: textsIn(stored?.['commands']), filters: textsIn(stored?.['filters']) };
}

export class History {
  readonly commands = new Entries();
  readonly filters = new Entries();

  load(): void {
    ({ commands: this.commands.all, filters: this.filters.all } = readStored());
  }

  /** The file is read again first, because another UI may have added to it. */
  save(): void {
    const [commands, filters] = [this.commands.added.splice(0), this.filters.added.splice(0)];
    if (commands.length + filters.length === 0) return;
    const stored = readStored();
    writeVersionedJson(pathOfHistory(), VERSION, {
      commands: joined(stored.commands, commands),
      filters: joined(stored.filters, filters),
    });
  }
}
