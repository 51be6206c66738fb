// Samples, their medians and spreads, and the lines of the report.
export function percentile(samples, share) {
  const sorted = samples.toSorted((a, b) => a - b);
  const at = (sorted.length - 1) * share;
  return sorted[Math.floor(at)] + (at % 1) * (sorted[Math.ceil(at)] - sorted[Math.floor(at)]);
}

export const median = (samples) => percentile(samples, 0.5);

export const number = (value) =>
  value.toLocaleString('en', Math.abs(value) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });

/** The median, then the least and the most. */
export function spread(samples, unit) {
  const range = samples.length > 1 ? ` (${number(Math.min(...samples))}–${number(Math.max(...samples))})` : '';
  return `${number(median(samples))} ${unit}${range}`;
}

/** Takes one sample of each side in turn, so that a busy spell falls on all alike. A side that is undefined gets none. */
export async function alternate(runs, sides) {
  const samples = sides.map((side) => side && []);
  for (let run = 0; run < runs; run++) {
    for (const [index, side] of sides.entries()) samples[index]?.push(await side());
  }
  return samples;
}

export const atMost = (limit, unit = '') => ({ text: `≤ ${limit}${unit}`, holds: (value) => value <= limit });

export const atLeast = (limit, unit = '') => ({ text: `≥ ${limit}${unit}`, holds: (value) => value >= limit });

const verdict = (target, value) => target && { target: target.text, verdict: target.holds(value) ? 'met' : 'MISSED' };

/** A line whose target, if it has one, is for the figure itself. */
export const figure = (what, samples, unit, target) => ({
  what,
  value: median(samples),
  ours: spread(samples, unit),
  ...verdict(target, median(samples)),
});

/** A line whose target is for the ratio of our median to the other's. */
export function compared(what, samples, unit, [name, others], target) {
  const ratio = median(samples) / median(others);
  return {
    ...figure(what, samples, unit),
    against: `${name}: ${spread(others, unit)}`,
    ratio: `${ratio.toFixed(2)}×`,
    ...verdict(target, ratio),
  };
}

export const HEADING = '| What | mesos-ts | Against | Ratio | Target | Verdict |\n|---|---|---|---|---|---|';

export const markdown = ({ what, ours, against, ratio, target, verdict }) =>
  `| ${[what, ours, against, ratio, target, verdict].map((cell) => cell ?? '').join(' | ')} |`;
