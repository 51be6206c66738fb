// What `run` and `accept` share: one instance, and a client that waits for it.
import { statSync } from 'node:fs';
import { waitNotice } from '../../../framework/jobs/wait-reason.js';
import { checkPlaceable } from '../../../framework/placement/place.js';
import type { Job, OwnTask } from '../../../framework/state/state.js';
import { EVICTED } from '../../../framework/subscription.js';
import { checkJob } from '../../../job/check.js';
import type { JobSpec } from '../../../job/spec.js';
import { isDoubtfulState } from '../../../mesos/task-states.js';
import { invalid, MesosError } from '../../../util/errors.js';
import { needScheduler } from '../request.js';
import type { ActionRequest, Handler } from './handler.js';
import { refusalCheck } from './refused-calls.js';

export const ONE_OFF_PATIENCE_MS = 60_000;
const QUIET_WAIT_MS = 2000;

export function checkSubmittable(spec: JobSpec): void {
  checkJob(spec);
  checkPlaceable(spec);
  const missing = spec.upload?.find((path) => !statSync(path, { throwIfNoEntry: false })?.isFile());
  if (missing !== undefined) throw invalid(`Cannot upload ${missing}: it is not a file.`);
}

/**
 * Waits until the instance's task has reported, or is over. `byHand` is for `accept`, which waits until the task runs,
 * and does not sit out a lasting refusal.
 */
export async function awaitStart(
  { framework, signal, send }: ActionRequest,
  key: string,
  byHand: boolean,
): Promise<OwnTask> {
  const { state, store, changes, launcher } = framework;
  const job = state.jobs.get(key) as Job;
  const started = Date.now();
  const checkRefusal = refusalCheck({ send }, 'Nothing was launched.');
  let said: string | undefined;
  return changes.until(() => {
    const instance = job.instances[0];
    const task = state.tasks.get(instance?.taskId ?? '');
    if (
      task &&
      (task.ended ||
        isDoubtfulState(task.state) ||
        (byHand ? task.launchSeq !== undefined && task.state !== 'TASK_STARTING' : task.heard))
    )
      return task;
    if (state.evicted) throw new MesosError('refused', EVICTED);
    if (store.journal.failure) {
      // A caller that is told of a failure may try again, so this attempt must not run later.
      store.record({ kind: 'cancel', job: key });
      throw store.journal.failure;
    }
    if (!task && job.cancelled) throw new MesosError('failed', gaveUp(job));
    const refusal = launcher.refusalOf(job);
    const lasting = checkRefusal(refusal);
    if (lasting && byHand && !task) throw lasting;
    const reason = !refusal && Date.now() - started > QUIET_WAIT_MS ? launcher.waitReason(job) : undefined;
    if (reason && waitNotice(reason) !== said) void send({ message: (said = waitNotice(reason)) });
    return undefined;
  }, signal);
}

function gaveUp({ failure, spec }: Job): string {
  if (failure === undefined) return `${spec.id} was cancelled before it was launched.`;
  return `Gave up on ${spec.id}: ${failure}.`;
}

export const run: Handler<'run'> = {
  needs: { calls: ['REVIVE', 'UPDATE_FRAMEWORK'] },
  async run(request, { token, job, host, giveUpMs = ONE_OFF_PATIENCE_MS, executorUri }) {
    const { framework, names } = request;
    const spec = { ...job, instances: 1 };
    if (!framework.state.jobs.has(token)) {
      checkSubmittable(spec);
      await needScheduler(request);
      const agent = host !== undefined && framework.cluster.loaded ? names.agent(host) : undefined;
      const where = agent ? (agent.hostname === host ? host : agent.id) : host;
      framework.store.record({
        kind: 'submit',
        key: token,
        spec,
        oneOff: true,
        agent: where,
        giveUpAt: Date.now() + giveUpMs,
        executorUri,
      });
    }
    const task = await awaitStart(request, token, false);
    return { task: framework.taskRow(task), message: `Launched ${task.name} on ${task.hostname}.` };
  },
};
