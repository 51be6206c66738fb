// Waiting for a job to end, or for a service to be up.
import { brokenDependency, isUp } from '../../../framework/jobs/dependencies.js';
import { asSentence, describeDependency } from '../../../framework/jobs/holds.js';
import type { Crash } from '../../../framework/state/entries.js';
import { currentTask } from '../../../framework/state/instances.js';
import { jobHasEnded } from '../../../framework/state/jobs.js';
import { isService, type Job, type State } from '../../../framework/state/state.js';
import { EVICTED } from '../../../framework/subscription.js';
import type { JobGoal, JobOutcome } from '../../../rpc/job-requests.js';
import type { Queries } from '../../../rpc/queries.js';
import { sleep } from '../../../util/async.js';
import { MesosError } from '../../../util/errors.js';
import { count } from '../../../util/text.js';
import type { JobRow } from '../../../views/jobs.js';
import { catchUp, needFrameworkOrCluster, type ApiRequest } from '../request.js';
import { stderrTail } from './stderr-tail.js';

const PROGRESS_SPACING_MS = 100;
/** The master's confirmation of a task changes no state. */
const RECHECK_MS = 1000;
const STDERR_LINES = 20;

interface Ending {
  problem?: string;
  crash?: Crash;
}

function endingOfEnded({ spec: { id }, cancelled, counts, failure }: Job, goal: JobGoal): Ending {
  if (cancelled) return { problem: `Job ${id} was cancelled.` };
  if (goal === 'failed') return counts.failed > 0 ? {} : { problem: `Job ${id} finished, and did not fail.` };
  if (counts.failed > 0) return { problem: asSentence(`Job ${id} failed${failure ? `: ${failure}` : ''}`) };
  return goal === 'healthy' ? { problem: `Job ${id} has finished, so it is no longer healthy.` } : {};
}

/** An instance that has finished has run, and needs to be healthy no more. */
function hasReached(state: State, job: Job, goal: JobGoal): boolean {
  const { counts, instances, covered } = job;
  if (goal === 'finished' || goal === 'failed' || counts.failed > 0 || counts.queued > covered.size) return false;
  if (goal === 'running')
    return instances.every(
      (each) => each.status === 'finished' || each.up || currentTask(state, each)?.state === 'TASK_RUNNING',
    );
  return isService(job) ? isUp(job) : goal === 'healthy' && job.up === instances.length - counts.finished;
}

/** A crash loop may pass, so it ends only the wait of the command that began it. */
function endingOf(state: State, job: Job, goal: JobGoal, restartsBefore: number): Ending | undefined {
  const { spec, rollout, lastCrash } = job;
  if (jobHasEnded(job)) return endingOfEnded(job, goal);
  if (hasReached(state, job, goal)) return {};
  // A service outlives a rollout that fails or cannot begin.
  if (rollout && goal !== 'done' && goal !== 'healthy') return undefined;
  const broken = brokenDependency(job, state.jobsByName);
  if (broken && (broken.state !== 'crashing' || goal === 'done'))
    return { problem: `Job ${spec.id} cannot start, as it depends on ${describeDependency(broken)}.` };
  if (rollout?.stoppedBy) {
    const problem = `The rollout of ${spec.id} has stopped, and its old tasks go on: ${rollout.stoppedBy.failure}`;
    return { problem: asSentence(problem), crash: rollout.stoppedBy };
  }
  const crashes = job.restarts > restartsBefore || job.delays.after(Date.now()).count > 0;
  if (goal !== 'done' || job.looping.size === 0 || !crashes) return undefined;
  const problem = `${spec.id} is in a crash loop, after ${count(job.restarts, 'restart')}, and is still being started again`;
  return { problem: asSentence(`${problem}: ${lastCrash?.failure}`), crash: lastCrash };
}

export async function waitForJob(
  request: ApiRequest<JobRow>,
  { job: name, goal }: Queries['waitForJob']['input'],
): Promise<JobOutcome> {
  const { framework, names, signal, send } = request;
  const { state, changes } = framework;
  await needFrameworkOrCluster(request);
  const job = names.job(name);
  const { restarts } = job;
  await catchUp(request);
  // What was up before the daemon or the master went away may be so no longer.
  const look = (): Ending | undefined =>
    jobHasEnded(job) || framework.isCurrent(job) ? endingOf(state, job, goal, restarts) : undefined;
  let ending: Ending | undefined;
  for (let shown = ''; !(ending = look());) {
    if (state.evicted) throw new MesosError('refused', EVICTED);
    const { version } = changes;
    const row = framework.jobRow(job);
    if (JSON.stringify(row) !== shown) await send(row);
    shown = JSON.stringify(row);
    await sleep(PROGRESS_SPACING_MS, signal);
    await changes.within(RECHECK_MS, () => changes.version !== version, signal);
  }
  const outcome = { job: framework.jobRow(job), problem: ending.problem };
  await framework.store.stored(signal);
  const task = state.tasks.get(ending.crash?.taskId ?? '');
  if (!task) return outcome;
  return { ...outcome, stderr: { task: task.id, ...(await stderrTail(request, task, { lines: STDERR_LINES })) } };
}
