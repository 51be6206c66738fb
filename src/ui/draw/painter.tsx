// Ink lays out and styles every cell of whatever it is given, which takes tens of milliseconds for a large screen.
// So a frame is a list of rows, and Ink is given only the elements and the styles that it has not lately drawn.
import { Box, renderToString } from 'ink';
import { Fragment, type ReactElement } from 'react';
import { printable } from '../../util/text.js';
import { TextLine, ThemeContext, WidthContext } from './parts.js';
import { cutLine, type Line, type Span } from './text.js';
import type { Palette } from './theme.js';

/**
 * An element is one line high, and its props are plain data and all that it depends on. The text of a table or a page
 * is a `Line`: a key can change all of it at once, and it is laid out already, so it takes only its styles from Ink.
 */
export type ScreenRow = ReactElement | Line;

/** How many drawings are remembered beyond those that are on screen. */
const REMEMBERED = 200;
/** It stands for the text in the drawing of a style. */
const SAMPLE = '#';

const BEGIN_UPDATE = '\x1b[?2026h';
const END_UPDATE = '\x1b[?2026l';

const identity = ({ type, props }: ReactElement): string =>
  `${typeof type === 'string' ? type : type.name}${JSON.stringify(props)}`;

const styleOf = ({ shade, bold, inverse, look }: Span): string =>
  `${shade ?? ''}${bold ? ' bold' : ''}${inverse ? ' inverse' : ''}${look ? JSON.stringify(look) : ''}`;

/** What Ink has made of elements, by their keys. */
class Drawings {
  /** The oldest come first. */
  private readonly drawn = new Map<string, string>();

  constructor(
    private readonly palette: Palette,
    readonly width: number,
  ) {}

  get(key: string): string {
    return this.drawn.get(key) ?? '';
  }

  prepare(wanted: Map<string, ReactElement>): void {
    const missing = [...wanted.keys()].filter((key) => !this.drawn.has(key));
    if (missing.length === 0) return;
    const lines = renderToString(
      <ThemeContext value={this.palette}>
        <WidthContext value={this.width}>
          <Box flexDirection="column">
            {missing.map((key) => (
              <Fragment key={key}>{wanted.get(key)}</Fragment>
            ))}
          </Box>
        </WidthContext>
      </ThemeContext>,
      { columns: this.width },
    ).split('\n');
    missing.forEach((key, index) => this.drawn.set(key, lines[index] ?? ''));
    for (const key of this.drawn.keys()) {
      if (this.drawn.size <= wanted.size + REMEMBERED) break;
      if (!wanted.has(key)) this.drawn.delete(key);
    }
  }
}

export class Painter {
  private elements: Drawings | undefined;
  private readonly styles: Drawings;
  private shown: string[] = [];

  constructor(
    private readonly palette: Palette,
    private readonly write: (text: string) => void,
  ) {
    this.styles = new Drawings(palette, SAMPLE.length);
  }

  /** Forgets what the terminal shows, so that the next frame writes every row. */
  reset(): void {
    this.shown = [];
  }

  paint(rows: ScreenRow[], width: number): void {
    let output = '';
    this.draw(rows, width).forEach((text, y) => {
      if (text !== this.shown[y]) output += `\x1b[${y + 1}H\x1b[2K${(this.shown[y] = text)}`;
    });
    if (output) this.write(BEGIN_UPDATE + output + END_UPDATE);
  }

  private draw(rows: ScreenRow[], width: number): string[] {
    if (this.elements?.width !== width) this.elements = new Drawings(this.palette, width);
    const { elements, styles } = this;
    const wanted = { elements: new Map<string, ReactElement>(), styles: new Map<string, ReactElement>() };
    const keyed = rows.map((row) => {
      if (!Array.isArray(row)) {
        const key = identity(row);
        wanted.elements.set(key, row);
        return key;
      }
      return cutLine(row, width).map((part) => {
        const style = styleOf(part);
        if (!wanted.styles.has(style)) wanted.styles.set(style, <TextLine line={[{ ...part, text: SAMPLE }]} />);
        return { style, text: printable(part.text) };
      });
    });
    elements.prepare(wanted.elements);
    styles.prepare(wanted.styles);
    return keyed.map((row) =>
      typeof row === 'string'
        ? elements.get(row)
        : row.map(({ style, text }) => styles.get(style).replace(SAMPLE, () => text)).join(''),
    );
  }
}
