// What a job's `after` waits for.
import type { AfterPlaces, JobSpec } from '../../job/spec.js';
import { invalid } from '../../util/errors.js';
import { quote } from '../../util/text.js';
import { jobHasEnded } from '../state/jobs.js';
import { isService, type Job } from '../state/state.js';

type Jobs = ReadonlyMap<string, Job>;

export interface Dependency {
  name: string;
  /** The first two pass by themselves. The others need the operator. */
  state: 'unfinished' | 'down' | 'failed' | 'crashing' | 'stopped' | 'cancelled' | 'missing';
}

/** Whether every instance of a service is up, on its latest revision. */
export const isUp = (job: Job): boolean => job.up === job.instances.length && !job.rollout && !job.awaiting;

function stateOf(job: Job | undefined): Dependency['state'] | undefined {
  if (!job) return 'missing';
  if (job.cancelled) return 'cancelled';
  if (!isService(job)) return job.counts.failed > 0 ? 'failed' : jobHasEnded(job) ? undefined : 'unfinished';
  if (isUp(job)) return undefined;
  return job.rollout?.stoppedBy ? 'stopped' : job.looping.size > 0 ? 'crashing' : 'down';
}

const isBroken = ({ state }: Dependency): boolean => state !== 'unfinished' && state !== 'down';

/** Those that need the operator come first. */
export function unmetDependencies({ spec, awaiting }: Job, jobs: Jobs): Dependency[] {
  const unmet = ((awaiting && spec.after) || []).flatMap((name) => {
    const state = stateOf(jobs.get(name));
    return state ? [{ name, state }] : [];
  });
  return unmet.sort((a, b) => Number(isBroken(b)) - Number(isBroken(a)));
}

/** One that will not pass by itself, also among what the job's dependencies wait for in turn. */
export function brokenDependency(job: Job, jobs: Jobs): Dependency | undefined {
  const seen = new Set([job]);
  for (const each of seen) {
    for (const dependency of unmetDependencies(each, jobs)) {
      if (isBroken(dependency)) return dependency;
      seen.add(jobs.get(dependency.name) as Job);
    }
  }
  return undefined;
}

/** Refuses a name that no job has, and jobs that would wait for each other. */
export function checkDependencies(specs: JobSpec[], jobs: Jobs, afterAt: AfterPlaces = []): void {
  const refuse = (id: string, problem: string): Error =>
    invalid(`${new Map(afterAt).get(id) ?? `after of ${id}`} ${problem} Nothing was submitted.`);
  const submitted = new Map(specs.map((spec) => [spec.id, spec]));
  const afterOf = (id: string): string[] => (submitted.get(id) ?? jobs.get(id)?.spec)?.after ?? [];
  const cleared = new Set<string>();
  for (const { id, after = [] } of specs) {
    const unknown = after.find((name) => !submitted.has(name) && !jobs.has(name));
    if (unknown !== undefined)
      throw refuse(
        id,
        `names ${quote(unknown)}, but neither the file nor 'mesos-ts jobs' has such a job. Submit that one first, or mend the name.`,
      );
    // Depth first, with a path of its own, as a chain of jobs may be longer than the stack.
    const path = [id];
    const onPath = new Set(path);
    for (let last; (last = path.at(-1)) !== undefined;) {
      const next = afterOf(last).find((name) => !cleared.has(name));
      if (next === undefined) {
        cleared.add(last);
        onPath.delete(path.pop() as string);
      } else if (onPath.has(next)) {
        const cycle = [...path.slice(path.indexOf(next)), next];
        const culprit = cycle.find((name) => submitted.has(name)) ?? id;
        throw refuse(culprit, `makes jobs wait for each other in a cycle: ${cycle.join(' after ')}.`);
      } else {
        path.push(next);
        onPath.add(next);
      }
    }
  }
}
