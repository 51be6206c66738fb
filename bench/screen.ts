// The real UI under a pseudo-terminal, timed by when its bytes arrive rather than by when they are looked at.
import { KEYS, Terminal } from '../test/support/terminal.js';
import type { Scene } from './scene.js';

const SIZE = { columns: 200, rows: 50 };
const PATIENCE_MS = 60_000;

export class Screen extends Terminal {
  /** Since the start. */
  bytes = 0;
  private startedAt = performance.now();
  private onDrawn = (_arrivedAt: number): void => {};

  constructor(env: NodeJS.ProcessEnv, command: string[]) {
    // The first byte marks the start, so that the pseudo-terminal's own set-up is not counted.
    super(['sh', '-c', 'printf " "; exec "$@"', 'sh', ...command], { ...SIZE, env });
    const write = this.emulator.write.bind(this.emulator);
    this.emulator.write = (text, done) => {
      const arrivedAt = performance.now();
      if (this.bytes === 0) this.startedAt = arrivedAt;
      this.bytes += text.length;
      this.output = '';
      write(text, done ?? (() => this.onDrawn(arrivedAt)));
    };
  }

  /** Opens the UI on its tasks, for as long as `work` takes. */
  static async onTasks<T>(scene: Scene, work: (ui: Screen) => Promise<T>): Promise<T> {
    const ui = new Screen(scene.env, scene.build.command);
    try {
      await ui.sees('running');
      ui.type('2');
      await ui.until('a selected task', () => ui.selectedRow);
      return await work(ui);
    } finally {
      await ui.close();
    }
  }

  /** The same, with the tasks of every framework. */
  static onEveryTask<T>(scene: Scene, work: (ui: Screen) => Promise<T>): Promise<T> {
    return Screen.onTasks(scene, async (ui) => {
      ui.type('A');
      await ui.sees('FRAMEWORK');
      ui.type(KEYS.home);
      await scene.settle();
      return work(ui);
    });
  }

  /** Its first cell. */
  get selectedRow(): string | undefined {
    return /^▸ (\S+)/m.exec(this.text)?.[1];
  }

  /** Its colon and first word. */
  get commandLine(): string | undefined {
    return /^ *(:\S*)/.exec(this.lines.at(-2) ?? '')?.[1];
  }

  async zoom(on: boolean): Promise<void> {
    this.type('z');
    await (on ? this.seesNo(/─ Events/) : this.sees(/─ Events/));
  }

  async openCommandLine(): Promise<void> {
    await this.until('the last command line to close', () => this.commandLine === undefined);
    this.type(':');
    await this.until('the command line', () => this.commandLine);
  }

  async returnToTasks(): Promise<void> {
    if (this.commandLine) this.type(KEYS.escape);
    await this.until('the command line to close', () => this.commandLine === undefined);
    this.type('2');
    await this.sees(/^━ Tasks [1-9][^]*^▸ [^]*^─ Events/m);
  }

  /** Unlike a hang-up, this lets the program run to its end. */
  async quit(): Promise<void> {
    this.type(KEYS.ctrl('c'));
    await this.exited().finally(() => this.close());
  }

  /** The time from the program's start until `condition` holds. */
  async timeStart(condition: () => boolean): Promise<number> {
    return (await this.drawn(condition)) - this.startedAt;
  }

  /** The time from `key` until `condition` holds. */
  async timeKey(key: string, condition: () => boolean): Promise<number> {
    const drawn = this.drawn(condition);
    const pressedAt = performance.now();
    this.type(key);
    return (await drawn) - pressedAt;
  }

  private drawn(condition: () => boolean): Promise<number> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(
        () => reject(new Error(`The screen did not change as expected:\n${this.text}`)),
        PATIENCE_MS,
      );
      this.onDrawn = (arrivedAt) => {
        if (!condition()) return;
        this.onDrawn = () => {};
        clearTimeout(timer);
        resolve(arrivedAt);
      };
    });
  }
}
