// What submitting would set off at once. It runs the reducer and the plan on a copy of the jobs concerned.
import type { JobSpec } from '../../job/spec.js';
import { placedValues, type Agents } from '../placement/occupancy.js';
import type { PlacementRequest } from '../placement/place.js';
import type { Change } from '../state/entries.js';
import { reduce } from '../state/reducer.js';
import { snapshotOfJob } from '../state/snapshot.js';
import { emptyState, type Job, type OwnTask, type State } from '../state/state.js';
import type { Reason } from '../../views/reasons.js';
import { describeHold } from './holds.js';
import { planJob } from './plan.js';
import { changesFor, submissionOf, tasksEndedBy, type Submission } from './submission.js';

export interface Forecast {
  spec: JobSpec;
  /** For the instances that would want a place at once, when `killed` have ended. */
  request: Pick<PlacementRequest, 'spec' | 'instances' | 'waiting' | 'placed' | 'now'>;
  /** How many more would wait, and why. */
  held: number;
  reason: Reason | undefined;
  /** The tasks that would go at once. */
  killed: OwnTask[];
  /** Those that a rollout would replace one by one. */
  rolled: OwnTask[];
}

/** One for each submission that is not `keep`. One that would be refused is shown as if it had `--replace`. */
export function forecast(state: State, submissions: Submission[], agents: Agents, now: number): Forecast[] {
  const copy = emptyState();
  const record = (change: Change): unknown => reduce(copy, { ...change, at: now });
  const changing = submissions
    .map((each) => (each.step === 'refuse' ? submissionOf(each.existing, each.spec, true) : each))
    .filter(({ step }) => step !== 'keep');
  for (const submission of changing) {
    const { existing, step } = submission;
    if (existing && step === 'revise') for (const entry of snapshotOfJob(existing, now)) reduce(copy, entry);
    changesFor(submission, { agents }).forEach(record);
  }
  const facts = { state: { ...copy, jobsByName: new Map([...state.jobsByName, ...copy.jobsByName]) }, now };
  return changing.map((submission) => {
    const { spec, step } = submission;
    const job = facts.state.jobsByName.get(spec.id) as Job;
    // The first round may release the job, and the second may then stop tasks.
    for (let round = 0; round < 2; round++) planJob(job, facts).changes().forEach(record);
    const dying = new Set([...job.killing].map(({ id }) => id));
    for (const id of dying) record({ kind: 'update', id, state: 'TASK_KILLED' });
    const plan = planJob(job, facts);
    const [hold] = plan.holds();
    const ended = tasksEndedBy(submission, spec.instances);
    const goesAtOnce = ({ id }: OwnTask): boolean => step === 'replace' || dying.has(id);
    const placed = [...placedValues(copy, job, plan.spec, agents)];
    return {
      spec,
      request: { spec: plan.spec, instances: plan.starts, waiting: plan.waiting, placed, now },
      held: job.queue.size - plan.starts,
      reason: hold && describeHold(hold),
      killed: ended.filter(goesAtOnce),
      rolled: ended.filter((task) => !goesAtOnce(task)),
    };
  });
}
