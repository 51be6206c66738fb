// Ink lays out and styles every cell of whatever it is given, which takes tens of milliseconds for a large screen.
// So a frame is one element for each row, and Ink is given only the rows whose props have changed.
import { Box, renderToString } from 'ink';
import { Fragment, type ReactElement } from 'react';
import { ThemeContext, WidthContext } from './parts.js';
import type { Theme } from './theme.js';

/** One line high. Its props are plain data, and are all that it depends on. */
export type ScreenRow = ReactElement;

/** How many rows are drawn between two looks at the keyboard, when the change came from the cluster. */
const SLICE = 4;

const BEGIN_UPDATE = '\x1b[?2026h';
const END_UPDATE = '\x1b[?2026l';

const identity = ({ type, props }: ScreenRow): string =>
  `${typeof type === 'string' ? type : type.name}${JSON.stringify(props)}`;

export class Painter {
  private width = 0;
  private wanted: { id: string; element: ScreenRow }[] = [];
  private drawn = new Map<string, string>();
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
    this.wanted = [];
    this.shown = [];
  }

  /** What an `urgent` frame changes is written at once, even ahead of an earlier frame that is still being drawn. */
  paint(rows: ScreenRow[], width: number, urgent: boolean): void {
    if (width !== this.width) this.drawn.clear();
    this.width = width;
    const before = new Set(this.wanted.map((row) => row.id));
    this.wanted = rows.map((element) => ({ id: identity(element), element }));
    const ids = new Set(this.wanted.map((row) => row.id));
    for (const id of this.drawn.keys()) if (!ids.has(id) && !before.has(id)) this.drawn.delete(id);
    if (urgent) {
      this.draw(this.missing().filter((row) => !before.has(row.id)));
      this.flush();
    }
    this.carryOn();
  }

  private missing(): typeof this.wanted {
    return this.wanted.filter((row) => !this.drawn.has(row.id));
  }

  private carryOn(): void {
    if (this.missing().length === 0) return this.flush();
    this.nextSlice ??= setImmediate(() => {
      this.nextSlice = undefined;
      this.draw(this.missing().slice(0, SLICE));
      this.carryOn();
    });
  }

  private draw(rows: typeof this.wanted): void {
    const distinct = [...new Map(rows.map((row) => [row.id, row.element]))];
    if (distinct.length === 0) return;
    const lines = renderToString(
      <ThemeContext value={this.theme}>
        <WidthContext value={this.width}>
          <Box flexDirection="column">
            {distinct.map(([id, element]) => (
              <Fragment key={id}>{element}</Fragment>
            ))}
          </Box>
        </WidthContext>
      </ThemeContext>,
      { columns: this.width },
    ).split('\n');
    distinct.forEach(([id], index) => this.drawn.set(id, lines[index] ?? ''));
  }

  private flush(): void {
    let output = '';
    this.wanted.forEach(({ id }, y) => {
      const text = this.drawn.get(id);
      if (text === undefined || text === this.shown[y]) return;
      this.shown[y] = text;
      output += `\x1b[${y + 1}H\x1b[2K${text}`;
    });
    if (output) this.write(BEGIN_UPDATE + output + END_UPDATE);
  }
}
