// A task's bytes on their way out: as they are for a program, and as harmless text for a person.
import { once } from 'node:events';
import type { Writable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { abortable } from '../../util/async.js';
import { printable } from '../../util/text.js';

/** Whole characters, with line ends and tabs kept and every other control character spelled out. */
export class TerminalText {
  private readonly decoder = new StringDecoder();
  /** A `\r` whose `\n` may be in the next piece. */
  private held = '';

  push(data: Uint8Array): string {
    const text = this.held + this.decoder.write(data);
    this.held = text.endsWith('\r') ? '\r' : '';
    return harmless(text.slice(0, text.length - this.held.length));
  }

  end(): string {
    return harmless(this.held + this.decoder.end());
  }
}

const harmless = (text: string): string => text.replaceAll('\r\n', '\n').replace(/[^\n\t]+/g, printable);

export class TaskOutput {
  private readonly text: TerminalText | undefined;

  constructor(
    private readonly stream: Writable,
    forPeople: boolean,
    private readonly signal: AbortSignal,
  ) {
    if (forPeople) this.text = new TerminalText();
  }

  /** Resolves when there is room for more. */
  write(data: Uint8Array): Promise<void> {
    return this.pass(this.text?.push(data) ?? data);
  }

  end(): Promise<void> {
    return this.pass(this.text?.end() ?? '');
  }

  private async pass(data: string | Uint8Array): Promise<void> {
    if (data.length > 0 && !this.stream.write(data)) await abortable(once(this.stream, 'drain'), this.signal);
  }
}

const MAX_LINE_BYTES = 2 ** 20;

/** Cuts bytes into lines, so that those of several tasks do not run into one another. */
export class LineSplitter {
  private open = Buffer.alloc(0);

  /** Without their newlines. An endless line is cut. */
  push(data: Buffer): Buffer[] {
    const lines: Buffer[] = [];
    let rest = Buffer.concat([this.open, data]);
    for (let end = rest.indexOf('\n'); end >= 0; end = rest.indexOf('\n')) {
      lines.push(rest.subarray(0, end));
      rest = rest.subarray(end + 1);
    }
    if (rest.length > MAX_LINE_BYTES) {
      let cut = MAX_LINE_BYTES;
      while (cut > MAX_LINE_BYTES - 3 && ((rest[cut] as number) & 0xc0) === 0x80) cut--;
      lines.push(rest.subarray(0, cut));
      rest = rest.subarray(cut);
    }
    this.open = rest;
    return lines;
  }

  end(): Buffer[] {
    return this.open.length > 0 ? [this.open] : [];
  }
}
