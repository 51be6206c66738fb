// Offers come one by one, so work that needs no GPU waits a moment for another agent before it takes one with GPUs.
import type { AgentRecord } from '../../cluster/records.js';
import type { Job } from '../state/state.js';
import { isRemote } from './regions.js';
import { hasGpus } from './slots.js';

/** Time for a revive that must wait its turn, and for one round of offers. */
export const GPU_PATIENCE_MS = 2000;

export interface ClusterFacts {
  homeRegion?: string;
  /** Whether we know of every agent, and not only of those that made an offer. */
  agentsListed?: boolean;
}

export class GpuPatience {
  private readonly waitsUntil = new WeakMap<Job, number>();
  private lastLook = { at: -Infinity, hasOthers: true };

  constructor(private readonly agents: ReadonlyMap<string, AgentRecord>) {}

  /** For when only agents with GPUs have room for the job. The first time starts its wait. */
  isOver(job: Job, cluster: ClusterFacts, now: number): boolean {
    if (cluster.agentsListed && !this.hasOtherAgents(cluster, now)) return true;
    // An offer that is passed over takes a while to come back.
    if (job.giveUpAt !== undefined && job.giveUpAt < now + 2 * GPU_PATIENCE_MS) return true;
    const until = this.waitsUntil.get(job) ?? now + GPU_PATIENCE_MS;
    this.waitsUntil.set(job, until);
    return now >= until;
  }

  /** The job's next instances wait afresh. */
  forget(job: Job): void {
    this.waitsUntil.delete(job);
  }

  /** The answer is kept for a while, so that no event costs a walk through all agents. */
  private hasOtherAgents({ homeRegion }: ClusterFacts, now: number): boolean {
    if (now >= this.lastLook.at + GPU_PATIENCE_MS) {
      const isOther = (agent: AgentRecord): boolean =>
        agent.state === 'active' && !hasGpus(agent.resources) && !isRemote(agent, homeRegion);
      this.lastLook = { at: now, hasOthers: [...this.agents.values()].some(isOther) };
    }
    return this.lastLook.hasOthers;
  }
}
