import fc from 'fast-check';

/** Checks a property with a fixed seed, so that a failure repeats. `MESOS_TS_SEED` picks another. */
export function holds(property, numRuns = 200) {
  return fc.assert(property, { seed: Number(process.env.MESOS_TS_SEED ?? 5050), numRuns });
}
