import { printable } from '../../util/text.js';
import type { Tone } from '../../views/tone.js';
import type { Cli } from './cli.js';
import { paintFor } from './style.js';

export type Field = [label: string, value: string | number | null | undefined, tone?: Tone];

/** One thing's labels and values: aligned for people, tab-separated for programs. Empty values are left out. */
export async function printFields(cli: Cli, fields: readonly Field[]): Promise<void> {
  const shown = fields.filter(([, value]) => (value ?? '') !== '');
  const width = Math.max(...shown.map(([label]) => label.length)) + 2;
  const paint = await paintFor(cli.io.stdout);
  const lines = shown.map(([label, value, tone], at) => {
    const text = printable(String(value));
    if (!cli.forPeople) return `${label}\t${text}\n`;
    const repeated = shown[at - 1]?.[0] === label;
    return `${paint('quiet', (repeated ? '' : label).padEnd(width))}${paint(tone, text)}\n`;
  });
  await cli.write(lines.join(''));
}
