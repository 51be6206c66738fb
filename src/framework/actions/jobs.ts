import { randomUUID } from 'node:crypto';
import { encodeJob } from '../../client/job-encoding.js';
import { invalid, MesosError } from '../../mesos/errors.js';
import { MAX_INSTANCES, type JobSpec } from '../../mesos/job.js';
import { summarizeResources } from '../../mesos/resource-summary.js';
import { reservedRole, subtractResources } from '../../mesos/resources.js';
import { count } from '../../mesos/text.js';
import type { ActionOutput } from '../../rpc/actions.js';
import { needCluster, needFrameworkOrCluster, needScheduler, type Context } from '../context.js';
import type { Framework } from '../framework.js';
import { instanceName } from '../launcher.js';
import { Misfits } from '../placement/misfits.js';
import { place } from '../placement/place.js';
import type { Slot } from '../placement/slots.js';
import { jobHasEnded } from '../state/jobs.js';
import type { Job } from '../state/state.js';
import type { Handler } from './handler.js';
import { awaitKilled } from './kill.js';
import { checkSubmittable } from './one-off.js';

const sameSpec = (a: JobSpec, b: JobSpec): boolean => encodeJob(a).equals(encodeJob(b));

function checkAll(specs: JobSpec[]): void {
  const ids = new Set<string>();
  for (const spec of specs) {
    checkSubmittable(spec);
    if (ids.has(spec.id)) throw invalid(`Two jobs have the id ${spec.id}. Nothing was submitted.`);
    ids.add(spec.id);
  }
}

function whatToDo(existing: Job | undefined, spec: JobSpec, replace: boolean): 'submit' | 'replace' | 'keep' {
  if (!existing || existing.cancelled) return 'submit';
  const ended = jobHasEnded(existing);
  if (sameSpec(existing.spec, spec)) return ended && replace ? 'submit' : 'keep';
  if (ended) return 'submit';
  if (replace) return 'replace';
  throw invalid(
    `The job ${spec.id} is live, and this file differs from it. Add --replace to kill its tasks and start over, or change the id.`,
  );
}

export const submit: Handler<'submit'> = {
  async run(context, { jobs: specs, replace = false, executorUri }) {
    const { framework } = context;
    const { state, store } = framework;
    checkAll(specs);
    await needScheduler(context);
    // Every job is judged before any is stored, so that a refusal submits nothing.
    const steps = specs.map((spec) => ({
      spec,
      existing: state.jobsByName.get(spec.id),
      step: whatToDo(state.jobsByName.get(spec.id), spec, replace),
    }));
    const lines = steps.map(({ spec, existing, step }) => {
      if (existing && step === 'keep')
        return `${spec.id} is unchanged${jobHasEnded(existing) ? ', and has ended: --replace runs it again' : ''}.`;
      if (existing && step === 'replace') store.record({ kind: 'cancel', job: existing.key });
      store.record({ kind: 'submit', key: randomUUID(), spec, executorUri });
      return `${step === 'replace' ? 'Replaced' : 'Submitted'} ${spec.id}, with ${count(spec.instances, 'instance')}.`;
    });
    return { jobs: specs.map(({ id }) => framework.jobRow(state.jobsByName.get(id) as Job)), message: lines.join(' ') };
  },
};

/** What our roles could be offered if nobody else took it first. */
function freeSlots(framework: Framework): Slot[] {
  const roles = new Set(['*', ...framework.store.settings.roles]);
  const agents = [...framework.cluster.state.agents.byId.values()].filter(({ state }) => state === 'active');
  return agents.map((agent) => ({
    agentId: agent.id,
    hostname: agent.hostname ?? agent.id,
    attributes: agent.attributes,
    domain: agent.domain,
    maintenanceAt: agent.maintenanceAt,
    offerIds: [],
    executorIds: [],
    rest: subtractResources(
      agent.resources,
      framework.tasksOn(agent).flatMap((task) => task.resources),
    ).filter((resource) => roles.has(reservedRole(resource))),
  }));
}

export const dryRun: Handler<'dryRun'> = {
  async run(context, { jobs }) {
    checkAll(jobs);
    await needCluster(context);
    await context.lists.facts.markMaintenance(false);
    const slots = freeSlots(context.framework);
    const result: Omit<ActionOutput<'dryRun'>, 'message'> = { tasks: [], unplaced: [] };
    for (const spec of jobs) {
      const misfits = new Misfits();
      const placed = place({ spec, instances: spec.instances, now: Date.now() }, slots, misfits);
      placed.forEach(({ slot, share }, index) => {
        const resources = summarizeResources([...share.main, ...share.sidecars.flat()]);
        result.tasks.push({
          name: instanceName({ spec }, index),
          index,
          agent_id: slot.agentId,
          hostname: slot.hostname,
          resources,
        });
      });
      const waitingFor = misfits.describe('the freest agent') ?? 'an agent';
      if (placed.length < spec.instances)
        result.unplaced.push({ job: spec.id, instances: spec.instances - placed.length, waiting_for: waitingFor });
    }
    const waiting = result.unplaced.reduce((sum, { instances }) => sum + instances, 0);
    return {
      ...result,
      message: `Would launch ${count(result.tasks.length, 'task')} now${waiting > 0 ? `, and ${waiting} would wait` : ''}. Nothing was submitted.`,
    };
  },
};

export const scale: Handler<'scale'> = {
  async run(context, { job: name, instances }) {
    const { framework, names } = context;
    if (!Number.isInteger(instances) || instances < 0 || instances > MAX_INSTANCES)
      throw invalid(`A job has from 0 to ${MAX_INSTANCES.toLocaleString('en')} instances.`);
    await needFrameworkOrCluster(context);
    const job = names.job(name);
    if (job.cancelled) throw new MesosError('refused', `${job.spec.id} was cancelled. Submit it again instead.`);
    await needScheduler(context);
    const before = job.instances.length;
    framework.store.record({ kind: 'scale', job: job.key, instances });
    await awaitKilled(
      context,
      [...job.live].filter((task) => (task.index ?? 0) >= instances),
    );
    return {
      job: framework.jobRow(job),
      message: `Scaled ${job.spec.id} from ${before} to ${count(instances, 'instance')}.`,
    };
  },
};

/** `run` cancels by its token. */
const jobNamed = ({ framework, names }: Context, name: string): Job =>
  framework.state.jobs.get(name) ?? names.job(name);

export const cancel: Handler<'cancel'> = {
  async plan(context, input) {
    const job = jobNamed(context, input.job);
    return {
      question: `Cancel ${job.spec.id}, and kill its ${count(job.live.size, 'task')}?`,
      tasks: [...job.live],
      input,
    };
  },
  async run(context, input) {
    const { framework } = context;
    await needFrameworkOrCluster(context);
    const job = jobNamed(context, input.job);
    const tasks = [...job.live];
    const wasOver = jobHasEnded(job) && tasks.length === 0;
    framework.store.record({ kind: 'cancel', job: job.key });
    await awaitKilled(context, tasks);
    const message = wasOver
      ? `${job.spec.id} had already ended.`
      : `Cancelled ${job.spec.id}${tasks.length > 0 ? `, and killed ${count(tasks.length, 'task')}` : ''}.`;
    return { job: framework.jobRow(job), message };
  },
};
