// Ink lays out and styles every cell of whatever it is given, which takes tens of milliseconds for a large screen.
// So a frame is one element for each row, and Ink is given only the elements that it has not lately drawn.
import { Box, renderToString } from 'ink';
import { Fragment, type ReactElement } from 'react';
import { ThemeContext, WidthContext } from './parts.js';
import type { Theme } from './theme.js';

/** One line high, starting at column `x`. Its props are plain data, and are all that it depends on. */
export interface Piece {
  x: number;
  element: ReactElement;
}

/** Later pieces lie on top of the first, so that a countdown can change without its row being drawn again. */
export type ScreenRow = ReactElement | Piece[];

/** How many pieces are drawn between two looks at the keyboard, when the change came from the cluster. */
const SLICE = 4;
/** How many are remembered beyond those on screen. */
const REMEMBERED = 200;

const BEGIN_UPDATE = '\x1b[?2026h';
const END_UPDATE = '\x1b[?2026l';

const identity = ({ type, props }: ReactElement): string =>
  `${typeof type === 'string' ? type : type.name}${JSON.stringify(props)}`;

export class Painter {
  private width = 0;
  private rows: { x: number; id: string }[][] = [];
  private wanted = new Map<string, ReactElement>();
  /** What Ink made of each piece, the least recently wanted first. */
  private readonly drawn = new Map<string, string>();
  private shown: (string | undefined)[] = [];
  private nextSlice: NodeJS.Immediate | undefined;

  constructor(
    private readonly theme: Theme,
    private readonly write: (text: string) => void,
  ) {}

  /** Forgets what the terminal shows, so that the next frame writes every row. */
  reset(): void {
    clearImmediate(this.nextSlice);
    this.nextSlice = undefined;
    this.wanted = new Map();
    this.rows = [];
    this.shown = [];
  }

  /** What an `urgent` frame changes is written at once, even ahead of an earlier frame that is still being drawn. */
  paint(rows: ScreenRow[], width: number, urgent: boolean): void {
    if (width !== this.width) this.drawn.clear();
    this.width = width;
    const before = this.wanted;
    this.wanted = new Map();
    this.rows = rows.map((row) =>
      (Array.isArray(row) ? row : [{ x: 0, element: row }]).map((piece) => this.want(piece)),
    );
    for (const id of this.drawn.keys()) {
      if (this.drawn.size <= this.wanted.size + REMEMBERED) break;
      this.drawn.delete(id);
    }
    if (urgent) {
      this.draw(this.missing().filter((id) => !before.has(id)));
      this.flush();
    }
    this.carryOn();
  }

  private want({ x, element }: Piece): { x: number; id: string } {
    const id = identity(element);
    this.wanted.set(id, element);
    const text = this.drawn.get(id);
    if (text !== undefined && this.drawn.delete(id)) this.drawn.set(id, text);
    return { x, id };
  }

  private missing(): string[] {
    return [...this.wanted.keys()].filter((id) => !this.drawn.has(id));
  }

  private carryOn(): void {
    if (this.missing().length === 0) return this.flush();
    this.nextSlice ??= setImmediate(() => {
      this.nextSlice = undefined;
      this.draw(this.missing().slice(0, SLICE));
      this.carryOn();
    });
  }

  private draw(ids: string[]): void {
    if (ids.length === 0) return;
    const lines = renderToString(
      <ThemeContext value={this.theme}>
        <WidthContext value={this.width}>
          <Box flexDirection="column">
            {ids.map((id) => (
              <Fragment key={id}>{this.wanted.get(id)}</Fragment>
            ))}
          </Box>
        </WidthContext>
      </ThemeContext>,
      { columns: this.width },
    ).split('\n');
    ids.forEach((id, index) => this.drawn.set(id, lines[index] ?? ''));
  }

  private flush(): void {
    let output = '';
    this.rows.forEach((pieces, y) => {
      if (!pieces.every(({ id }) => this.drawn.has(id))) return;
      const text = pieces.map(({ x, id }) => (x > 0 ? `\x1b[${x + 1}G` : '') + this.drawn.get(id)).join('');
      if (text === this.shown[y]) return;
      this.shown[y] = text;
      output += `\x1b[${y + 1}H\x1b[2K${text}`;
    });
    if (output) this.write(BEGIN_UPDATE + output + END_UPDATE);
  }
}
