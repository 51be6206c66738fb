import type { Tone } from '../../views/tone.js';
import type { Output } from './io.js';

/** Colours text. Text from the cluster must be made printable first. */
export type Paint = (tone: Tone | 'heading' | undefined, text: string) => string;

const COLOURS = { good: 'green', busy: 'cyan', warning: 'yellow', bad: 'red', quiet: 'dim', heading: 'bold' } as const;

export async function paintFor(output: Output): Promise<Paint> {
  if (!output.isTTY || process.env['NO_COLOR'] || process.env['TERM'] === 'dumb') return (_, text) => text;
  const { Chalk } = await import('chalk');
  const chalk = new Chalk({ level: 1 });
  return (tone, text) => (tone ? chalk[COLOURS[tone]](text) : text);
}
