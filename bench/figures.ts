// Samples, their medians and spreads, and the lines of the report.
export interface Line {
  what: string;
  value: number;
  ours: string;
  against?: string;
  ratio?: string;
  target?: string;
  verdict?: 'met' | 'MISSED' | 'skipped';
}

export interface Target {
  text: string;
  holds: (value: number) => boolean;
}

export function percentile(samples: number[], share: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const at = (sorted.length - 1) * share;
  const [below = NaN, above = NaN] = [sorted[Math.floor(at)], sorted[Math.ceil(at)]];
  return below + (at % 1) * (above - below);
}

export const median = (samples: number[]): number => percentile(samples, 0.5);

export const pluck = <Field extends string>(samples: Record<Field, number>[], field: Field): number[] =>
  samples.map((sample) => sample[field]);

export const number = (value: number): string =>
  value.toLocaleString('en', Math.abs(value) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });

/** The median, then the least and the most. */
function spread(samples: number[], unit: string): string {
  const range = samples.length > 1 ? ` (${number(Math.min(...samples))}–${number(Math.max(...samples))})` : '';
  return `${number(median(samples))} ${unit}${range}`;
}

type Side = (() => Promise<unknown>) | undefined;

type Samples<Sides> = { [Name in keyof Sides]: Sides[Name] extends (() => Promise<infer T>) | undefined ? T[] : never };

/** Takes one sample of each side in turn, so that a busy spell falls on all alike. A side that is undefined gets none. */
export async function alternate<Sides extends Record<string, Side>>(
  runs: number,
  sides: Sides,
): Promise<Samples<Sides>> {
  const samples = Object.fromEntries(Object.keys(sides).map((name): [string, unknown[]] => [name, []]));
  for (let run = 0; run < runs; run++) {
    for (const [name, side] of Object.entries(sides)) if (side) samples[name]?.push(await side());
  }
  return samples as Samples<Sides>;
}

export const atMost = (limit: number, unit = ''): Target => ({
  text: `≤ ${limit}${unit}`,
  holds: (value) => value <= limit,
});

export const atLeast = (limit: number, unit = ''): Target => ({
  text: `≥ ${limit}${unit}`,
  holds: (value) => value >= limit,
});

const verdict = (target: Target | undefined, value: number): Pick<Line, 'target' | 'verdict'> | undefined =>
  target && { target: target.text, verdict: target.holds(value) ? 'met' : 'MISSED' };

/** A line whose target, if it has one, is for the figure itself. */
export const figure = (what: string, samples: number[], unit: string, target?: Target): Line => ({
  what,
  value: median(samples),
  ours: spread(samples, unit),
  ...verdict(target, median(samples)),
});

/** The other side's name and samples, and what it needs in case there are none. */
export type Other = [name: string, samples: number[], needs?: string];

/** A line whose target is for the ratio of our median to the other's. */
export function compared(what: string, samples: number[], unit: string, other: Other, target?: Target): Line {
  const [name, others, needs] = other;
  const ours = figure(what, samples, unit);
  if (others.length === 0)
    return { ...ours, against: `${name} needs ${needs}`, ...(target && { target: target.text, verdict: 'skipped' }) };
  const ratio = median(samples) / median(others);
  return {
    ...ours,
    against: `${name}: ${spread(others, unit)}`,
    ratio: `${ratio.toFixed(2)}×`,
    ...verdict(target, ratio),
  };
}

/** A generator that is near a whole core sets the pace itself, and the figure before this line then says little. */
export const generatorLoad = (percents: number[]): Line =>
  figure("The load generator's use of a core meanwhile", percents, '%', atMost(60, '%'));

export const HEADING = '| What | mesos-ts | Against | Ratio | Target | Verdict |\n|---|---|---|---|---|---|';

export const markdown = ({ what, ours, against, ratio, target, verdict }: Line): string =>
  `| ${[what, ours, against, ratio, target, verdict].map((cell) => cell ?? '').join(' | ')} |`;
