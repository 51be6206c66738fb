// Tells keys that were meant from a word that is typed while no field is open, by their timing alone.
import type { Key } from './terminal/keyboard.js';

/** Keys that come closer together than this are one burst of typing. Nobody reads and reacts sooner, either. */
export const BURST_MS = 300;
/** Once a burst looks like a word, only a pause this long ends it, because typists hesitate. */
export const PAUSE_MS = 700;
/** Keys that come this close together are sent by a script, which means them. */
const SCRIPT_MS = 20;

/** What a key would do where it is pressed. */
export type Effect =
  | 'none'
  | 'harmless'
  /** As harmless, but an operator goes straight on from it to the key that acts. */
  | 'moves'
  /** It opens a form or a question, which the rest of a word would fill in or answer. */
  | 'opens'
  | 'submits'
  | 'confirms'
  /** It changes the cluster with no question. */
  | 'changes'
  /** These two hand the keyboard, and so the rest of a word, to a shell. */
  | 'shell'
  | 'quits';

export type Verdict =
  | 'run'
  /** It may be the first letter of a word. Ask again when the next key has come, or after `waitMs`. */
  | 'wait'
  /** The next key is the same, and stands for both. */
  | 'doubled'
  /** It means nothing here. */
  | 'stray'
  /** It is part of a word, or follows a stray key. */
  | 'typing'
  /** It would submit a form that was opened and filled in within one burst. */
  | 'hasty';

export interface TimedKey extends Key {
  at: number;
}

const isTyped = ({ name, text }: Key): boolean => text !== undefined || name === 'enter' || name === 'backspace';

const isHarmless = (effect: Effect): boolean => effect === 'harmless' || effect === 'moves';

export class TypingGuard {
  private last: TimedKey = { name: '', at: -Infinity };
  /** What the present burst has done, and when it is over unless another key comes. */
  private burst: { has: 'strayed' | 'opened'; until: number } | undefined;

  /** Whether the present burst has had a letter that neither moved nor opened anything. */
  private hasLetters = false;

  constructor(private readonly now: () => number) {}

  waitMs(key: TimedKey): number {
    return key.at + BURST_MS - this.now();
  }

  /** Keys are judged in the order typed. `next` is the one after this, if it has come. */
  judge(key: TimedKey, effect: Effect, next: TimedKey | undefined): Verdict {
    if (this.burst && (key.at >= this.burst.until || key.name === 'esc')) this.burst = undefined;
    if (!isTyped(key) || key.at - this.last.at >= BURST_MS) this.hasLetters = false;
    if (this.burst?.has === 'opened' && key.at - this.last.at < SCRIPT_MS) this.burst = undefined;
    const verdict = this.decide(key, effect, next);
    if (verdict !== 'wait' && verdict !== 'doubled') this.remember(key, effect, verdict);
    return verdict;
  }

  private decide(key: TimedKey, effect: Effect, next: TimedKey | undefined): Verdict {
    if (this.burst?.has === 'strayed') return isHarmless(effect) && !isTyped(key) ? 'run' : 'typing';
    const inWord = this.hasLetters;
    switch (effect) {
      case 'none':
        return isTyped(key) && this.burst ? 'typing' : 'stray';
      case 'harmless':
      case 'moves':
      case 'opens':
        return 'run';
      case 'submits':
        return this.burst ? 'hasty' : 'run';
      case 'confirms':
        return inWord ? 'typing' : 'run';
      case 'changes':
      case 'shell':
      case 'quits':
        if (!isTyped(key)) return 'run';
        if (inWord && effect !== 'quits') return 'typing';
        if (!next) return this.waitMs(key) > 0 ? 'wait' : 'run';
        if (!isTyped(next) || next.at - key.at >= BURST_MS) return 'run';
        return effect !== 'changes' && next.name === key.name ? 'doubled' : 'typing';
    }
  }

  private remember(key: TimedKey, effect: Effect, verdict: Verdict): void {
    // A key that is held down to move must not keep a burst going for ever.
    const heldDown = isHarmless(effect) && key.name === this.last.name && this.burst?.has === 'strayed';
    this.last = key;
    if (key.name === 'enter') this.hasLetters = false;
    else this.hasLetters ||= /\p{L}/u.test(key.text ?? '') && effect !== 'moves' && effect !== 'opens';
    if (heldDown) return;
    if (verdict === 'stray' || verdict === 'typing') this.burst = { has: 'strayed', until: key.at + PAUSE_MS };
    else if (effect === 'opens' || verdict === 'hasty') this.burst = { has: 'opened', until: key.at + BURST_MS };
    // Tab or an arrow shows that the operator knows of the form.
    else if (this.burst?.has === 'opened')
      this.burst = isTyped(key) ? { has: 'opened', until: key.at + PAUSE_MS } : undefined;
  }
}

export type Meaning =
  | { effect: 'none'; why: string }
  | {
      effect: Exclude<Effect, 'none'>;
      /** Whether the rows that it needs are still on their way from the daemon. */
      early?: boolean;
      run: () => void;
    };

export const nothing = (why: string): Meaning => ({ effect: 'none', why });

export const harmless = (run: () => void): Meaning => ({ effect: 'harmless', run });
