import { formatBytes } from '../../mesos/sizes.js';
import type { Progress } from '../../rpc/actions.js';
import { printable } from '../../util/text.js';
import type { Output } from './io.js';

export type ProgressUnit = 'items' | 'bytes';

const BAR_CELLS = 20;
const FRAME_MS = 100;
const ERASE_LINE = '\r\x1b[K';
/** The terminal cuts the line at its edge, whatever the width of its characters. */
const unwrapped = (line: string): string => `\x1b[?7l${line}\x1b[?7h`;

function describe({ message, done, total }: Progress, unit: ProgressUnit): string {
  if (done === undefined || !total) return printable(message);
  const filled = Math.round(Math.min(1, done / total) * BAR_CELLS);
  const amount = unit === 'bytes' ? formatBytes : String;
  return `${'█'.repeat(filled)}${'░'.repeat(BAR_CELLS - filled)} ${amount(done)}/${amount(total)}  ${printable(message)}`;
}

/** One line of a terminal that is drawn over and over. Work that ends quickly never shows it. */
export class ProgressLine {
  private text = '';
  private drawn = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly terminal: Output) {}

  show(progress: Progress, unit: ProgressUnit): void {
    this.text = describe(progress, unit);
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.drawn = true;
      this.terminal.write(ERASE_LINE + unwrapped(this.text));
    }, FRAME_MS);
  }

  clear(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.drawn) this.terminal.write(ERASE_LINE);
    this.drawn = false;
  }
}
