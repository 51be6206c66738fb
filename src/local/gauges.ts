// The metrics that a master and an agent both have.
import { availableParallelism, freemem, loadavg, totalmem } from 'node:os';
import type { Resource } from '../generated/types.js';
import { quantityOf } from './resource-forms.js';

export type Gauges = Record<string, number>;

export const STANDARD_SCALARS = ['cpus', 'gpus', 'mem', 'disk'];

export const under = (prefix: string, gauges: Gauges): Gauges =>
  Object.fromEntries(Object.entries(gauges).map(([name, value]) => [`${prefix}/${name}`, value]));

export function resourceGauges(total: Resource[], used: Resource[]): Gauges {
  const gauges: Gauges = {};
  for (const name of STANDARD_SCALARS) {
    for (const kind of ['', '_revocable']) {
      const [whole = 0, taken = 0] = [total, used].map((list) =>
        quantityOf(
          list.filter(({ revocable }) => !revocable === !kind),
          name,
        ),
      );
      gauges[`${name}${kind}_total`] = whole;
      gauges[`${name}${kind}_used`] = taken;
      gauges[`${name}${kind}_percent`] = whole && taken / whole;
    }
  }
  return gauges;
}

export function systemGauges(): Gauges {
  const [load_1min = 0, load_5min = 0, load_15min = 0] = loadavg();
  const memory = { mem_total_bytes: totalmem(), mem_free_bytes: freemem() };
  return under('system', { cpus_total: availableParallelism(), load_1min, load_5min, load_15min, ...memory });
}
