// Places waiting instances on offers, and stores each launch before it is sent.
import { randomBytes } from 'node:crypto';
import type { AgentRecord } from '../../cluster/records.js';
import { ExecutorInfo as ExecutorCodec } from '../../generated/codecs.js';
import type { Offer, Resource } from '../../generated/types.js';
import type { WaitReason } from '../jobs/wait-reason.js';
import { fieldValue } from '../placement/constraints.js';
import { executorKind } from '../placement/executor-share.js';
import { PlacementFailures } from '../placement/failures.js';
import { GpuPatience, type ClusterFacts } from '../placement/gpu-patience.js';
import { place, type Assignment } from '../placement/place.js';
import { asksForRegion, isRemote } from '../placement/regions.js';
import { hasGpus, joinOffers, type Slot } from '../placement/slots.js';
import { isCurrent, type Refusal, type Refusals } from '../refusals.js';
import type { NewTask } from '../state/entries.js';
import { unfinishedOf } from '../state/jobs.js';
import { executorKey, type Job, type OwnTask } from '../state/state.js';
import type { Store } from '../store.js';
import type { PlannedInstance } from './launch-builder.js';
import type { LaunchSender } from './launch-sender.js';
import type { RuntimeSupply } from './runtime-supply.js';
import { Preemptions } from './preemptions.js';

/** Offers of different racks may come apart, so a new job's GROUP_BY waits this long for all that the cluster has. */
const GROUP_PATIENCE_MS = 5000;
const SUFFIX_BYTES = 5;

let randomPool = Buffer.alloc(0);

/** Each attempt gets an id of its own, so that no update is taken for another attempt's. */
function newTaskId(name: string): string {
  if (randomPool.length < SUFFIX_BYTES) randomPool = randomBytes(SUFFIX_BYTES * 1000);
  const suffix = randomPool.toString('hex', 0, SUFFIX_BYTES);
  randomPool = randomPool.subarray(SUFFIX_BYTES);
  // Joined rather than concatenated, which would keep every piece in memory.
  return [name.replaceAll(/[^\w.-]/g, '_'), suffix].join('.');
}

export const instanceName = ({ oneOff, spec }: Pick<Job, 'oneOff' | 'spec'>, index: number): string =>
  oneOff ? spec.id : [spec.id, index].join('-');

function* placedValues(job: Job): Generator<(string | null)[]> {
  for (const { placed, replaced, kill } of job.live) if (placed && !replaced && !kill) yield placed;
}

export class Launcher {
  /** The agents with GPUs that the last placement passed over, and that a job will take if no other turns up. */
  readonly spared = new Set<string>();
  private readonly gpuPatience: GpuPatience;
  private readonly failures = new WeakMap<Job, PlacementFailures>();

  constructor(
    private readonly store: Store,
    private readonly agents: ReadonlyMap<string, AgentRecord>,
    private readonly sender: Pick<LaunchSender, 'sendWhenStored' | 'instancesPerAccept' | 'refusals'>,
    private readonly refusals: Pick<Refusals, 'of'>,
    private readonly preemptions: Pick<Preemptions, 'vacating'>,
    private readonly runtimes: Pick<RuntimeSupply, 'admit'>,
  ) {
    this.gpuPatience = new GpuPatience(agents);
  }

  /** Those with an instance that could be launched now. */
  readyJobs(): Job[] {
    const now = Date.now();
    return [...this.store.state.waitingJobs].filter((job) => this.isReady(job, now));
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
    if (job.queue.size === 0) return undefined;
    if (this.store.state.paused && !job.oneOff) return { kind: 'paused' };
    const now = Date.now();
    if (this.readyIndexes(job, now).next().done) {
      let next = Infinity;
      for (const index of job.queue) next = Math.min(next, job.instances[index]?.notBefore ?? now);
      return { kind: 'backoff', ms: next - now };
    }
    const noOffers = this.refusals.of('REVIVE');
    if (noOffers) return { kind: 'refused', message: noOffers.error.message };
    const failure = this.failures.get(job)?.describe();
    if (failure !== undefined) return { kind: 'no_fit', message: failure };
    const narrowed = this.refusals.of('UPDATE_FRAMEWORK');
    return narrowed ? { kind: 'refused', message: narrowed.error.message } : { kind: 'no_offer', agent: job.agent };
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
    for (const job of jobs) {
      const indexes = this.readyIndexes(job, now);
      for (const assignment of this.assign(job, slots, cluster, now)) {
        // The later ones were placed on the assumption that this one is.
        if (!this.runtimes.admit(job, assignment.slot.agentId, now)) break;
        const planned = launches.get(assignment.slot) ?? [];
        planned.push(this.record(job, indexes.next().value as number, assignment));
        launches.set(assignment.slot, planned);
      }
    }
    for (const { offerIds } of launches.keys()) for (const id of offerIds) spent.add(id);
    if (launches.size > 0) this.sender.sendWhenStored(launches);
    return spent;
  }

  private isReady(job: Job, now: number): boolean {
    if (this.store.state.paused && !job.oneOff) return false;
    return now >= (this.sender.refusals.get(job)?.retryAt ?? 0) && !this.readyIndexes(job, now).next().done;
  }

  private countReady({ queue, instances }: Job, now: number): number {
    let ready = 0;
    for (const index of queue) if ((instances[index]?.notBefore ?? 0) <= now) ready++;
    return ready;
  }

  private *readyIndexes(job: Job, now: number): Generator<number> {
    for (const index of job.queue) if ((job.instances[index]?.notBefore ?? 0) <= now) yield index;
  }

  private assign(job: Job, slots: Slot[], cluster: ClusterFacts, now: number): Assignment[] {
    const instances = this.countReady(job, now);
    const { homeRegion } = cluster;
    const failures = this.failures.get(job) ?? new PlacementFailures();
    this.failures.set(job, failures);
    const expectedGroups =
      now < job.submittedAt + GROUP_PATIENCE_MS
        ? (field: string) => this.countGroups(field, asksForRegion(job.spec) ? undefined : homeRegion)
        : undefined;
    const mayUseGpuAgents = (): boolean => {
      if (this.gpuPatience.isOver(job, cluster, now)) return true;
      for (const slot of slots) if (slot.hasGpus) this.spared.add(slot.agentId);
      return false;
    };
    const assignments = place(
      {
        spec: job.spec,
        instances,
        placed: placedValues(job),
        perSlot: this.sender.instancesPerAccept(job),
        agent: job.agent,
        avoid: this.preemptions.vacating(),
        expectedGroups,
        homeRegion,
        mayUseGpuAgents,
        executorOn: (agentId) => this.sharedExecutorOn(agentId, job),
        now,
      },
      slots,
      failures,
    );
    if (assignments.length === instances) this.gpuPatience.forget(job);
    return assignments;
  }

  private sharedExecutorOn(agentId: string, { spec }: Job): Resource[] | undefined {
    const kept = this.store.state.sharedExecutors.get(executorKey(agentId, spec.executor?.id ?? ''));
    return kept === undefined ? undefined : ExecutorCodec.decode(Buffer.from(kept, 'base64')).resources;
  }

  private countGroups(field: string, onlyRegion: string | undefined): number {
    const values = new Set<string | null>([null]);
    for (const { hostname = '', attributes, domain, state } of this.agents.values()) {
      if (state === 'active' && !isRemote({ domain }, onlyRegion))
        values.add(fieldValue({ hostname, attributes, domain }, field));
    }
    return values.size - 1;
  }

  private record(job: Job, index: number, { slot, share, values }: Assignment): PlannedInstance {
    const { spec } = job;
    const name = instanceName(job, index);
    const id = newTaskId(name);
    const executor = executorKind(spec);
    const executorId = { command: undefined, 'built-in': id, custom: spec.executor?.id ?? id, group: `${id}.group` }[
      executor
    ];
    const common = { agentId: slot.agentId, hostname: slot.hostname, executor, executorId, job: job.key, index };
    const main: NewTask = {
      id,
      name,
      ...common,
      resources: share.main,
      placed: values.length > 0 ? values : undefined,
    };
    const sidecars = share.sidecars.map((resources, position): NewTask => {
      const sidecarName = `${name}-${spec.sidecars?.[position]?.name}`;
      return { id: newTaskId(sidecarName), name: sidecarName, ...common, resources, mainId: id };
    });
    const tasks = [main, ...sidecars].map((task) => {
      this.store.record({ kind: 'task', ...task });
      return this.store.state.tasks.get(task.id) as OwnTask;
    });
    return { job, spec, instances: job.instances.length, share, main, sidecars, tasks };
  }
}
