// What a bare `why` says, kept current under the overview.
import { sleep } from '../../util/async.js';
import { messageOf } from '../../util/errors.js';
import { count } from '../../util/text.js';
import type { Explanation } from '../../views/reasons.js';
import type { App } from '../app.js';
import { withKeys } from '../binding.js';
import { paragraph, quiet, type Line } from '../draw/text.js';
import type { Page } from './page.js';
import { drawExplanation } from './why.js';

const LEAST_REST_MS = 1000;
const REST_FACTOR = 30;
/** Some concerns come with no event: time makes them, or only a poll of the master shows them. */
export const GOOD_FOR_MS = 20_000;

export class Attention {
  private answer: Explanation | undefined;
  private problem: string | undefined;
  private askedAt = -Infinity;
  private changed = false;
  private asking = false;

  constructor(
    private readonly app: App,
    private readonly page: Page,
  ) {}

  says(sentence: string): boolean {
    return this.answer?.missing.includes(sentence) ?? false;
  }

  /** Something has happened in the cluster. */
  refresh(): void {
    this.changed = true;
    if (!this.asking) void this.ask();
  }

  lines(width: number, height: number): Line[] {
    if (Math.floor(Date.now() / GOOD_FOR_MS) > Math.floor(this.askedAt / GOOD_FOR_MS)) this.refresh();
    const lines = [
      ...(this.problem ? paragraph(this.problem, width, 'warning') : []),
      ...(this.answer ? drawExplanation(this.answer, width) : []),
    ];
    if (lines.length === 0) return [[quiet('Asking…')]];
    if (lines.length <= height || height === 1) return lines.slice(0, height);
    const more = `${count(lines.length - height + 1, 'more line')}. Press {why} to read it all.`;
    return [...lines.slice(0, height - 1), [quiet(`  ${withKeys(this.app, more)}`)]];
  }

  private async ask(): Promise<void> {
    const { app, page } = this;
    const { signal } = page.closing;
    this.asking = true;
    while (this.changed && !signal.aborted) {
      this.changed = false;
      this.askedAt = Date.now();
      try {
        this.answer = await app.host.daemon.query('why', { quick: true }, { signal });
        this.problem = undefined;
      } catch (error) {
        this.problem = messageOf(error);
      }
      app.redraw();
      await sleep(Math.max(LEAST_REST_MS, (Date.now() - this.askedAt) * REST_FACTOR), signal).catch(() => {});
    }
    this.asking = false;
  }
}
