// Goes to the next or the previous match, however far away in the logs it is.
import type { Lens } from './lens.js';
import type { Direction, Entry } from './timeline.js';
import type { LogWindow } from './window.js';

/** Where a search starts: just past the current match if that is in sight, or else at the far edge of the screen. */
function originOf(window: LogWindow, current: number | undefined, direction: Direction): number {
  const { entries } = window.inSight;
  if (current !== undefined && (!window.isSettled || entries.some(({ position }) => position === current)))
    return direction > 0 ? current + 1 : current;
  if (!window.isSettled) return Math.min(window.destination, window.timeline.size);
  if (direction > 0) return entries[0]?.position ?? window.to;
  return (entries.at(-1)?.position ?? window.from - 1) + 1;
}

export class Search {
  /** How far the search that is under way has come, from 0 to 1. */
  progress: number | undefined;
  private running: AbortController | undefined;

  constructor(
    private readonly lens: Lens,
    private readonly onProgress: () => void,
  ) {}

  stop(): void {
    this.running?.abort();
    this.running = this.progress = undefined;
  }

  /** Calls `onEnd` at once if the match is at hand, and never if it is stopped. Lines that cannot be read end it too. */
  seek(window: LogWindow, direction: Direction, onEnd: (found: Entry | undefined) => void): void {
    this.stop();
    const { lens } = this;
    const origin = originOf(window, lens.settings.current, direction);
    const firstIn = (entries: Entry[], isWanted: (entry: Entry) => boolean): Entry | undefined =>
      direction > 0 ? entries.find(isWanted) : entries.findLast(isWanted);
    const isHit = (entry: Entry): boolean => entry.isGap === true || lens.matches(entry);
    const isAhead = ({ position }: Entry): boolean => position >= origin === direction > 0;
    const atHand = window.isSettled && firstIn(window.entries, (entry) => isAhead(entry) && isHit(entry));
    if (atHand) return onEnd(atHand);

    const { timeline } = window;
    const start = !window.isSettled ? origin : direction > 0 ? window.to : window.from;
    const { signal } = (this.running = new AbortController());
    const scan = async (): Promise<Entry | undefined> => {
      for await (const { from, to, entries } of timeline.scan(start, direction, signal)) {
        const found = firstIn(entries, isHit);
        if (found) return found;
        this.progress = direction > 0 ? (to - start) / (timeline.size - start) : (start - from) / start;
        this.onProgress();
      }
      return undefined;
    };
    const end = (found: Entry | undefined): void => {
      if (signal.aborted) return;
      this.stop();
      onEnd(found);
      this.onProgress();
    };
    // A scan fails only by being stopped.
    scan().then(end, () => {});
  }
}
