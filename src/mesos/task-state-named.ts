import type { TaskState } from '../generated/types.js';
import { invalid } from '../util/errors.js';
import { didYouMean } from '../util/suggest.js';
import { quote } from '../util/text.js';
import { shortState, TASK_STATES } from './task-states.js';

/** Takes `running` as well as `TASK_RUNNING`. */
export function taskStateNamed(name: string): TaskState {
  const short = shortState(name.toUpperCase());
  const state = TASK_STATES.find((known) => shortState(known) === short);
  if (state) return state;
  const known = TASK_STATES.map(shortState);
  throw invalid(
    `There is no state ${quote(name)}.${didYouMean(short, known) || ` The states are ${known.join(', ')}.`}`,
  );
}
