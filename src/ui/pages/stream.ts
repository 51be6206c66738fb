import { paragraph, quiet, type Line } from '../draw/text.js';
import { Page } from './page.js';

const MOST_LINES = 5000;
const MOST_LINE_LENGTH = 4000;

interface Entry {
  text: string;
  wrapped?: { width: number; lines: Line[] };
}

/** Text that keeps coming. It keeps the last few thousand lines. */
export class StreamPage extends Page {
  protected override following = true;
  /** What it says while it has no text. */
  protected placeholder = '';
  /** The last one is the line that has not ended yet. */
  private entries: Entry[] = [{ text: '' }];

  get lineCount(): number {
    return this.entries.length - (this.entries.at(-1)?.text ? 0 : 1);
  }

  get firstLine(): string {
    return this.entries[0]?.text ?? '';
  }

  append(text: string): void {
    const lines = `${this.entries.pop()?.text ?? ''}${text}`.split(/\r?\n/).slice(-MOST_LINES);
    for (const line of lines) {
      this.entries.push({ text: line.length > MOST_LINE_LENGTH ? `${line.slice(0, MOST_LINE_LENGTH)}…` : line });
    }
    // What is being read stays where it is, though older lines go.
    for (const gone of this.entries.splice(0, this.entries.length - MOST_LINES)) {
      if (this.matches(gone.text)) this.top -= gone.wrapped?.lines.length ?? 0;
    }
  }

  override filterBy(text: string): void {
    super.filterBy(text);
    this.following = true;
  }

  protected compose(width: number): Line[] {
    if (this.lineCount === 0) return [[quiet(this.placeholder)]];
    return this.passing(this.entries.slice(0, this.lineCount), (entry) => entry.text).flatMap((entry) => {
      if (entry.wrapped?.width !== width) {
        entry.wrapped = { width, lines: paragraph(entry.text.replaceAll('\t', '    '), width) };
      }
      return entry.wrapped.lines;
    });
  }

  protected clear(): void {
    this.entries = [{ text: '' }];
    this.following = true;
  }
}
