// Places waiting instances on offers, and stores each launch before it is sent.
import type { AgentRecord } from '../../cluster/records.js';
import { ExecutorInfo as ExecutorCodec } from '../../generated/codecs.js';
import type { Offer, Resource } from '../../generated/types.js';
import type { JobSpec } from '../../job/spec.js';
import { barredAgents } from '../jobs/avoidance.js';
import { describeHold } from '../jobs/holds.js';
import type { JobPlan } from '../jobs/plan.js';
import type { Supervisor } from '../jobs/supervisor.js';
import type { WaitReason } from '../jobs/wait-reason.js';
import { fieldValue, Rule } from '../placement/constraints.js';
import { joinClauses, PlacementFailures } from '../placement/failures.js';
import { GpuPatience, type ClusterFacts } from '../placement/gpu-patience.js';
import { placedValues } from '../placement/occupancy.js';
import { judge, place, type Assignment, type PlacementRequest } from '../placement/place.js';
import { asksForRegion, isRemote } from '../placement/regions.js';
import { restingResources } from '../placement/resting.js';
import { hasGpus, joinOffers, slotOn, type Slot } from '../placement/slots.js';
import { isCurrent, type Refusal, type Refusals } from '../refusals.js';
import { unfinishedOf } from '../state/jobs.js';
import { executorKey, isService, type Job, type OwnTask } from '../state/state.js';
import type { Store } from '../store.js';
import type { PlannedInstance } from './launch-builder.js';
import type { LaunchSender } from './launch-sender.js';
import { newTasksOf } from './new-tasks.js';
import type { RuntimeSupply } from './runtime-supply.js';
import { Preemptions } from './preemptions.js';

/** Offers of different racks may come apart, so a GROUP_BY waits this long for all that the cluster has. */
const GROUP_PATIENCE_MS = 5000;
/** How long an instance waits for an agent that has not failed it: time for two rounds of offers. */
const SHUN_PATIENCE_MS = 4000;

export const instanceName = ({ oneOff, spec }: Pick<Job, 'oneOff' | 'spec'>, index: number): string =>
  oneOff ? spec.id : [spec.id, index].join('-');

export class Launcher {
  /** The agents that the last placement passed over, and that a job will take if no other turns up. */
  readonly spared = new Set<string>();
  private readonly gpuPatience: GpuPatience;
  private readonly failures = new WeakMap<Job, PlacementFailures>();
  /** Since when each job has had instances that could not be placed, and since when it has passed over agents. */
  private readonly waits = new WeakMap<Job, { since: number; shunning?: number }>();

  constructor(
    private readonly store: Store,
    private readonly agents: ReadonlyMap<string, AgentRecord>,
    private readonly sender: Pick<LaunchSender, 'sendWhenStored' | 'instancesPerAccept' | 'refusals'>,
    private readonly refusals: Pick<Refusals, 'of'>,
    private readonly preemptions: Pick<Preemptions, 'vacating'>,
    private readonly runtimes: Pick<RuntimeSupply, 'admit'>,
    private readonly plans: Pick<Supervisor, 'planOf'>,
  ) {
    this.gpuPatience = new GpuPatience(agents);
  }

  /** Those with an instance that could be launched now. Services come first, or a long queue would keep them down. */
  readyJobs(): Job[] {
    const now = Date.now();
    const ready = [...this.store.state.waitingJobs].filter((job) => this.isReady(job, now));
    return ready.sort((a, b) => Number(isService(b)) - Number(isService(a)));
  }

  hasReadyWork(): boolean {
    const now = Date.now();
    for (const job of this.store.state.waitingJobs) if (this.isReady(job, now)) return true;
    return false;
  }

  /** The refusal of the job's last accept, also while the next try is under way. */
  refusalOf(job: Job): Refusal | undefined {
    const refusal = this.sender.refusals.get(job);
    if (!refusal || unfinishedOf(job) === 0 || !isCurrent(refusal, Date.now())) return undefined;
    // A gateway may have answered 5xx to an accept that worked.
    return job.queue.size > 0 || [...job.live].some(({ heard }) => !heard) ? refusal : undefined;
  }

  waitReason(job: Job): WaitReason | undefined {
    const refused = this.refusalOf(job);
    if (refused) return { kind: 'refused', message: refused.error.message };
    const { starts, holds } = this.plans.planOf(job, Date.now());
    if (job.queue.size > 0 && this.store.state.paused && !job.oneOff) return { kind: 'paused' };
    // Where instances may start, what they lack is room, unless it is their old tasks that hold it.
    const hold = holds().find(({ kind }) => starts === 0 || kind === 'minimum' || kind === 'crash_loop');
    if (hold) return { kind: 'held', reason: describeHold(hold) };
    if (starts === 0) return undefined;
    const noOffers = this.refusals.of('REVIVE');
    if (noOffers) return { kind: 'refused', message: noOffers.error.message };
    const reasons = this.failures.get(job)?.reasons() ?? [];
    if (reasons.length > 0) return { kind: 'no_fit', message: joinClauses(reasons), reasons };
    const narrowed = this.refusals.of('UPDATE_FRAMEWORK');
    return narrowed ? { kind: 'refused', message: narrowed.error.message } : { kind: 'no_offer', agent: job.agent };
  }

  /** What a placement would be asked for now. Trying it changes nothing. */
  placementWanted(job: Job, cluster: ClusterFacts, now: number): PlacementRequest | undefined {
    const plan = this.plans.planOf(job, now);
    return plan.starts > 0 ? this.requestFor(job, plan, cluster, now) : undefined;
  }

  /** Returns the ids of the offers that were spent. Each agent gets one accept, whichever jobs it serves. */
  placeWaiting(offers: Offer[], cluster: ClusterFacts = {}, jobs = this.readyJobs()): Set<string> {
    this.spared.clear();
    const spent = new Set<string>();
    // While the disk is full, a launch could not be sent, and would hold its offer until then.
    if (jobs.length === 0 || offers.length === 0 || this.store.journal.failure) return spent;
    const now = Date.now();
    const slots = joinOffers(offers, now);
    // An offer does not show the GPUs that are in use.
    for (const slot of slots) slot.hasGpus ||= hasGpus(this.agents.get(slot.agentId)?.resources ?? []);
    const launches = new Map<Slot, PlannedInstance[]>();
    let resting: Map<string, Resource[]> | undefined;
    const findResting = (): Map<string, Resource[]> =>
      (resting ??= restingResources(this.store.state.endedTasks.slice(), now));
    for (const job of jobs) {
      const plan = this.plans.planOf(job, now);
      const request = { ...this.requestFor(job, plan, cluster, now), resting: findResting };
      for (const assignment of this.assign(job, request, slots, cluster)) {
        // The later ones were placed on the assumption that this one is.
        if (!this.runtimes.admit({ spec: plan.spec, executorUri: job.executorUri }, assignment.slot.agentId, now))
          break;
        const planned = this.record(job, plan, assignment);
        if (!launches.get(assignment.slot)?.push(planned)) launches.set(assignment.slot, [planned]);
      }
    }
    for (const { offerIds } of launches.keys()) for (const id of offerIds) spent.add(id);
    if (launches.size > 0) this.sender.sendWhenStored(launches);
    return spent;
  }

  private isReady(job: Job, now: number): boolean {
    if (this.store.state.paused && !job.oneOff) return false;
    return now >= (this.sender.refusals.get(job)?.retryAt ?? 0) && this.plans.planOf(job, now).starts > 0;
  }

  private requestFor(job: Job, plan: JobPlan, { homeRegion }: ClusterFacts, now: number): PlacementRequest {
    const { spec, starts, waiting } = plan;
    const isPatient = now < (this.waits.get(job)?.since ?? now) + GROUP_PATIENCE_MS;
    return {
      spec,
      instances: starts,
      waiting,
      placed: { [Symbol.iterator]: () => placedValues(this.store.state, job, spec, this.agents) },
      perSlot: this.sender.instancesPerAccept(job),
      agent: job.agent,
      avoid: this.preemptions.vacating(),
      failing: barredAgents(job, now),
      expectedGroups: isPatient ? (field) => this.countGroups(field, spec, homeRegion) : undefined,
      homeRegion,
      roles: this.store.settings.roles,
      executorOn: (agentId) => this.sharedExecutorOn(agentId, spec),
      now,
    };
  }

  private assign(job: Job, request: PlacementRequest, slots: Slot[], cluster: ClusterFacts): Assignment[] {
    const { now } = request;
    const failures = this.failures.get(job) ?? new PlacementFailures();
    this.failures.set(job, failures);
    const wait = this.waits.get(job) ?? { since: now };
    this.waits.set(job, wait);
    const mayUseGpuAgents = (): boolean => {
      if (this.gpuPatience.isOver(job, cluster, now)) return true;
      for (const slot of slots) if (slot.hasGpus) this.spared.add(slot.agentId);
      return false;
    };
    const mayUseShunned = (agentIds: ReadonlySet<string>): boolean => {
      if (now >= (wait.shunning ??= now) + SHUN_PATIENCE_MS) return true;
      if (cluster.agentsListed && !this.hasOtherChoice(request)) return true;
      for (const agentId of agentIds) this.spared.add(agentId);
      return false;
    };
    const assignments = place({ ...request, mayUseGpuAgents, mayUseShunned }, slots, failures);
    if (assignments.length === request.instances) {
      this.gpuPatience.forget(job);
      this.waits.delete(job);
    } else if (request.expectedGroups && request.spec.constraints?.some(({ operator }) => operator === 'GROUP_BY')) {
      for (const { agentId } of slots) this.spared.add(agentId);
    }
    return assignments;
  }

  /** Whether the first waiting instance would fit on an agent that it does not shun, if that agent were empty. */
  private hasOtherChoice(request: PlacementRequest): boolean {
    const [index = 0] = request.waiting?.indexes() ?? [];
    const fits = judge(request);
    for (const agent of this.agents.values()) {
      if (agent.state === 'active' && !request.waiting?.shuns(index, agent.id) && fits(slotOn(agent, agent.resources)))
        return true;
    }
    return false;
  }

  private sharedExecutorOn(agentId: string, spec: JobSpec): Resource[] | undefined {
    const kept = this.store.state.sharedExecutors.get(executorKey(agentId, spec.executor?.id ?? ''));
    return kept === undefined ? undefined : ExecutorCodec.decode(Buffer.from(kept, 'base64')).resources;
  }

  /** Among the agents that the job's other constraints allow. */
  private countGroups(field: string, spec: JobSpec, homeRegion: string | undefined): number {
    const onlyRegion = asksForRegion(spec) ? undefined : homeRegion;
    const rules = (spec.constraints ?? []).map((constraint) => new Rule(constraint));
    const values = new Set<string | null>([null]);
    for (const { hostname = '', attributes, domain, state } of this.agents.values()) {
      const agent = { hostname, attributes, domain };
      const isAllowed = (rule: Rule): boolean => rule.allows(fieldValue(agent, rule.constraint.field));
      if (state === 'active' && !isRemote(agent, onlyRegion) && rules.every(isAllowed))
        values.add(fieldValue(agent, field));
    }
    return values.size - 1;
  }

  private record(job: Job, { spec, revision }: JobPlan, assignment: Assignment): PlannedInstance {
    const { index, share } = assignment;
    const { main, sidecars } = newTasksOf(spec, instanceName(job, index), assignment, { job: job.key, revision });
    const tasks = [main, ...sidecars].map((task) => {
      this.store.record({ kind: 'task', ...task });
      return this.store.state.tasks.get(task.id) as OwnTask;
    });
    return { job, spec, instances: job.instances.length, share, main: tasks[0] as OwnTask, sidecars, tasks };
  }
}
