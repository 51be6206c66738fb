// A job's instances in its detail, each with its latest attempts.
import { count } from '../../util/text.js';
import { describeAttempt, type InstanceDetail } from '../../views/instances.js';
import { stateTone } from '../../views/tone.js';
import type { Fact } from './facts.js';

/** The table of tasks below needs room too, and it has the rest. */
const MOST_INSTANCES = 6;
const MOST_ATTEMPTS = 3;

export function instanceFacts(instances: InstanceDetail[], total: number): Fact[] {
  const facts = instances.slice(0, MOST_INSTANCES).map(({ name, state, attempts }): Fact => {
    const told = attempts.slice(-MOST_ATTEMPTS).map((each) => `#${each.attempt} ${describeAttempt(each)}`);
    return [name, (state === 'queued' || told.length === 0 ? [...told, state] : told).join(', '), stateTone(state)];
  });
  const rest = total - facts.length;
  return facts.length > 0 && rest > 0 ? [...facts, ['', `and ${count(rest, 'more instance')}`, 'quiet']] : facts;
}
