// Takes the terminal over, and gives it back however the program ends.
import { constants } from 'node:os';
import { keyReader, type Key } from './keyboard.js';

/** The alternate screen, no cursor, no wrapping at the edge, and marked pastes. */
const ENTER = '\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h';
const LEAVE = '\x1b[0m\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l';

const SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM'] as const;

interface Listeners {
  onKeys: (keys: Key[]) => void;
  /** The terminal no longer shows what was written: it was resized, or lent to another program. */
  onCleared: () => void;
  /** A signal came, or the terminal went away. */
  onEnd: (exitCode: number) => void;
}

export class Terminal {
  /** Whether the UI has the terminal, and so is the one reader of the keyboard. */
  taken = false;
  private readonly read: (bytes: Buffer) => void;
  private readonly release = (): void => this.leave();

  constructor(private readonly listeners: Listeners) {
    this.read = keyReader((keys) => this.taken && listeners.onKeys(keys));
    for (const signal of SIGNALS) {
      process.on(signal, () => {
        // While another program has the terminal, Ctrl-C is meant for that one.
        if (this.taken || signal !== 'SIGINT') listeners.onEnd(128 + constants.signals[signal]);
      });
    }
    const hangUp = (): void => listeners.onEnd(128 + constants.signals.SIGHUP);
    process.stdin.on('error', hangUp).on('end', hangUp);
    process.stdout.on('error', hangUp).on('resize', () => this.taken && listeners.onCleared());
    // The monitor runs before Node prints the error, which the alternate screen would swallow.
    process.on('exit', this.release).on('uncaughtExceptionMonitor', this.release);
  }

  /** A pseudo-terminal that nobody has sized says 0 by 0. */
  get size(): { width: number; height: number } {
    return { width: process.stdout.columns || 80, height: process.stdout.rows || 24 };
  }

  write(text: string): void {
    if (this.taken) process.stdout.write(text);
  }

  clear(): void {
    this.write('\x1b[2J');
    this.listeners.onCleared();
  }

  /** Puts the text on the clipboard by OSC 52, which also works over SSH. */
  copy(text: string): void {
    this.write(`\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`);
  }

  enter(): void {
    if (this.taken) return;
    this.taken = true;
    process.stdin.setRawMode(true).on('data', this.read).resume();
    this.write(ENTER);
    this.listeners.onCleared();
  }

  leave(): void {
    if (!this.taken) return;
    this.write(LEAVE);
    this.taken = false;
    process.stdin.off('data', this.read).pause().setRawMode(false);
  }

  async lend<T>(work: () => Promise<T>): Promise<T> {
    if (!this.taken) throw new Error('Another program has the terminal.');
    this.leave();
    try {
      return await work();
    } finally {
      this.enter();
    }
  }

  /** Ctrl-Z. The signal stops the whole job before `kill` returns, and `fg` carries on from there. */
  suspend(): void {
    if (!this.taken) return;
    this.leave();
    process.kill(0, 'SIGTSTP');
    this.enter();
  }
}
