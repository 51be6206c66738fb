// A job's instances in its detail, each with its latest attempts.
import { count } from '../../util/text.js';
import { describeAttempt, type InstanceDetail } from '../../views/instances.js';
import { stateTone } from '../../views/tone.js';
import type { Fact } from './facts.js';

/** Of the page's height. The table of tasks below needs room too, and it has the rest. */
const SHARE = 0.25;
const MOST_ATTEMPTS = 3;

export function instanceFacts(instances: InstanceDetail[], total: number, height: number): Fact[] {
  const facts = instances.slice(0, Math.ceil(height * SHARE)).map(({ name, state, attempts }): Fact => {
    const told = attempts.slice(-MOST_ATTEMPTS).map((each) => `#${each.attempt} ${describeAttempt(each)}`);
    return [name, (state === 'queued' || told.length === 0 ? [...told, state] : told).join(', '), stateTone(state)];
  });
  const rest = total - facts.length;
  return facts.length > 0 && rest > 0 ? [...facts, ['', `and ${count(rest, 'more instance')}`, 'quiet']] : facts;
}
