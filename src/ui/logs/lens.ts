// How the viewer's settings turn a line of a log into rows of the screen.
import type { RemoteLog } from '../../rpc/file-host.js';
import { withoutStyles } from '../../util/style-codes.js';
import { printable } from '../../util/text.js';
import { lineWidth, pad, span, widthOf, type Line, type Span } from '../draw/text.js';
import { rowsOf, sideways } from './rows.js';
import { marked, styled } from './styled.js';
import type { Entry } from './timeline.js';
import type { Viewing } from './window.js';

const MATCH: Omit<Span, 'text'> = { inverse: true };
const CURRENT_MATCH: Omit<Span, 'text'> = { inverse: true, bold: true, shade: 'warning', look: { underline: true } };

export interface LensSettings {
  width: number;
  colours: boolean;
  wrap: boolean;
  /** How many cells of each line are out of sight on the left, without `wrap`. */
  left: number;
  /** Whether the lines that Mesos itself put into the log show. */
  mesosLines: boolean;
  /** What is searched for. It is not global. */
  pattern: RegExp | undefined;
  onlyMatching: boolean;
  /** The position of the match that was last gone to. */
  current: number | undefined;
  labels: Map<RemoteLog, string>;
}

export class Lens implements Viewing {
  private drawn = new WeakMap<Entry, { rows: Line[]; goesOn: boolean }>();
  private labelWidth = 0;

  constructor(public settings: Readonly<LensSettings>) {}

  get passes(): Viewing['passes'] {
    return this.settings.pattern && this.settings.onlyMatching ? this.matches : undefined;
  }

  get textWidth(): number {
    return this.settings.width - (this.labelWidth && this.labelWidth + 3);
  }

  set(change: Partial<LensSettings>): void {
    this.settings = { ...this.settings, ...change };
    this.drawn = new WeakMap();
    const widest = Math.max(0, ...Array.from(this.settings.labels.values(), (label) => widthOf(printable(label))));
    this.labelWidth = Math.min(widest, Math.floor(this.settings.width / 3));
  }

  textOf({ text, own }: Entry): string | undefined {
    return this.settings.mesosLines ? text : own;
  }

  counts(entry: Entry): boolean {
    return this.textOf(entry) !== undefined;
  }

  readonly matches = (entry: Entry): boolean =>
    this.settings.pattern?.test(withoutStyles(this.textOf(entry) ?? '')) === true;

  rowCount(entry: Entry): number {
    return this.settings.wrap ? this.draw(entry).rows.length : 1;
  }

  draw(entry: Entry): { rows: Line[]; goesOn: boolean } {
    let drawn = this.drawn.get(entry);
    if (!drawn) {
      const { wrap, left } = this.settings;
      const line = this.lineOf(entry);
      const cut = wrap ? undefined : sideways(line, left, this.textWidth);
      const rows = cut ? [cut.row] : [...rowsOf(line, this.textWidth)];
      drawn = { rows: rows.map((row, n) => [...this.labelOf(entry.log, n), ...row]), goesOn: cut?.goesOn === true };
      this.drawn.set(entry, drawn);
    }
    return drawn;
  }

  /** How many cells come before the current match in its line. */
  cellsBeforeMatch(entry: Entry): number {
    const line = this.lineOf(entry);
    return lineWidth(
      line.slice(
        0,
        Math.max(
          0,
          line.findIndex(({ look }) => look === CURRENT_MATCH.look),
        ),
      ),
    );
  }

  private lineOf(entry: Entry): Line {
    const { pattern, colours, current } = this.settings;
    if (entry.isGap) return [span(entry.text, 'bad')];
    const line = styled(this.textOf(entry) ?? '', colours);
    const own = entry.own === undefined ? line.map((part): Span => ({ ...part, shade: 'quiet' })) : line;
    return pattern ? marked(own, new RegExp(pattern, 'gi'), entry.position === current ? CURRENT_MATCH : MATCH) : own;
  }

  private labelOf(log: RemoteLog, row: number): Line {
    if (this.labelWidth === 0) return [];
    const label = pad(row === 0 ? printable(this.settings.labels.get(log) ?? '') : '', this.labelWidth);
    return [span(`${label} │ `, log.file === 'stderr' ? 'warning' : 'accent')];
  }
}
