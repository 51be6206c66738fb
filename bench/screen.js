// The real UI under a pseudo-terminal, timed by when its bytes arrive rather than by when they are looked at.
import { Terminal } from '../test/support/terminal.js';
import { BIN } from './processes.js';

const SIZE = { columns: 200, rows: 50 };
const PATIENCE_MS = 60_000;

export class Screen extends Terminal {
  /** Since the start. */
  bytes = 0;
  #startedAt = performance.now();
  #onDrawn = () => {};

  constructor(scene, command = [process.execPath, BIN]) {
    // The first byte marks the start, so that the pseudo-terminal's own set-up is not counted.
    super(['sh', '-c', 'printf " "; exec "$@"', 'sh', ...command], { ...SIZE, env: scene.env });
    const write = this.emulator.write.bind(this.emulator);
    this.emulator.write = (text, done) => {
      const arrivedAt = performance.now();
      if (this.bytes === 0) this.#startedAt = arrivedAt;
      this.bytes += text.length;
      this.output = '';
      write(text, () => (done ?? this.#onDrawn)(arrivedAt));
    };
  }

  /** Opens the UI on its tasks, until the scene ends. */
  static async onTasks(scene) {
    const screen = new Screen(scene);
    scene.cleanUps.push(() => screen.close());
    await screen.sees('running');
    screen.type('2');
    await screen.until('a selected task', () => screen.selectedTask);
    return screen;
  }

  get selectedTask() {
    return /▸ ((web|app)-\d+)\b/.exec(this.text)?.[1];
  }

  /** The time from the program's start until `condition` holds. */
  async timeStart(condition) {
    return (await this.#drawn(condition)) - this.#startedAt;
  }

  /** The time from `key` until `condition` holds. */
  async timeKey(key, condition) {
    const drawn = this.#drawn(condition);
    const pressedAt = performance.now();
    this.type(key);
    return (await drawn) - pressedAt;
  }

  #drawn(condition) {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`No ${condition}. The screen:\n${this.text}`)), PATIENCE_MS);
      this.#onDrawn = (arrivedAt) => {
        if (!condition()) return;
        this.#onDrawn = () => {};
        clearTimeout(timer);
        resolve(arrivedAt);
      };
    });
  }
}
