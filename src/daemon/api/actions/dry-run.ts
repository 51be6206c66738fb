// What `submit` would launch and kill, worked out on the cluster's free resources. It takes no offer.
import type { AgentRecord } from '../../../cluster/records.js';
import { forecast, type Forecast } from '../../../framework/jobs/forecast.js';
import { PlacementFailures } from '../../../framework/placement/failures.js';
import { place, type Assignment } from '../../../framework/placement/place.js';
import { slotOn, type Slot } from '../../../framework/placement/slots.js';
import type { OwnTask } from '../../../framework/state/state.js';
import { previewLaunch } from '../../../framework/tasks/launch-preview.js';
import { instanceName } from '../../../framework/tasks/launcher.js';
import { usableBy, type Capacity } from '../../../framework/waits/capacity.js';
import { showsInOffers } from '../../../framework/waits/job-surveys.js';
import { chargedFor, heldBy } from '../../../framework/waits/quota-budget.js';
import { survey } from '../../../framework/waits/survey.js';
import { reasonsOf } from '../../../framework/waits/wording.js';
import type { Resource } from '../../../generated/types.js';
import { foreignRolesWarning } from '../../../job/resource-roles.js';
import { summarizeResources } from '../../../mesos/resource-summary.js';
import { addResources } from '../../../mesos/resources.js';
import type { ActionOutput, Unplaced } from '../../../rpc/actions.js';
import { count } from '../../../util/text.js';
import { reasonAsJson } from '../../../views/reasons.js';
import { needCluster } from '../request.js';
import { atStake, type Handler } from './handler.js';
import { checkAll, checkedSteps, differs, unchanged } from './jobs.js';

/** Places one job after another, as if nobody else took anything first. */
class Rehearsal {
  private readonly slots = new Map<string, Slot>();
  /** What is free on each agent, but not for our roles. */
  private readonly closed = new Map<string, Resource[]>();

  constructor(
    private readonly capacity: Capacity,
    leaving: OwnTask[],
  ) {
    const { agents, roles, budget } = capacity;
    for (const agent of agents.filter(({ state }) => state === 'active')) {
      const free = capacity.unallocatedOn(agent);
      const open = new Set(roles.flatMap((role) => usableBy(role, free)));
      const closed = free.filter((resource) => !open.has(resource));
      this.slots.set(agent.id, slotOn(agent, closed.length > 0 ? [...open] : free));
      this.closed.set(agent.id, closed);
    }
    for (const { agentId, resources } of leaving) {
      const slot = this.slots.get(agentId);
      if (slot) slot.rest = addResources(slot.rest, resources);
      budget.spend(resources[0]?.allocation_info?.role ?? roles[0] ?? '*', chargedFor(resources), -1);
    }
  }

  async place(wanted: Forecast['request']): Promise<{ placed: Assignment[]; unplaced: Unplaced | undefined }> {
    const { spec, instances } = wanted;
    const request = { ...wanted, homeRegion: this.capacity.homeRegion, roles: this.capacity.roles };
    const failures = new PlacementFailures();
    const placed = place(request, [...this.slots.values()], failures).filter((each) => this.charge(each));
    if (placed.length === instances) return { placed, unplaced: undefined };

    const left = { ...this.capacity, unallocatedOn: (agent: AgentRecord) => this.leftOn(agent), offersOn: () => [] };
    const reasons = reasonsOf(
      await survey(left, { ...request, placed: [...(wanted.placed ?? []), ...placed.map(({ values }) => values)] }),
      left,
    );
    const [deciding] = reasons;
    const seen = deciding && !showsInOffers(deciding) ? undefined : failures.describe('the freest agent');
    const unplaced = {
      job: spec.id,
      instances: instances - placed.length,
      waiting_for: seen ?? deciding?.message ?? 'an agent',
      reasons: reasons.map(reasonAsJson),
    };
    return { placed, unplaced };
  }

  /** Gives the share back if no role's quota has room for it. */
  private charge({ slot, share }: Assignment): boolean {
    const { roles, budget } = this.capacity;
    const held = heldBy(share);
    const charge = chargedFor(held);
    const role = roles.find((each) => usableBy(each, held) === held && !budget.blocking(each, charge));
    if (role === undefined) slot.rest = addResources(slot.rest, held);
    else budget.spend(role, charge);
    return role !== undefined;
  }

  private leftOn(agent: AgentRecord): Resource[] {
    const [rest = [], closed = []] = [this.slots.get(agent.id)?.rest, this.closed.get(agent.id)];
    return closed.length > 0 ? [...rest, ...closed] : rest;
  }
}

export const dryRun: Handler<'dryRun'> = {
  async run(request, input) {
    const { framework, send } = request;
    checkedSteps(framework, input);
    await checkAll(input.jobs);
    await needCluster(request);
    const capacity = await framework.surveys.capacity(false);
    for (const message of framework.cluster.holdings.gapsInRoles) await send({ message, warning: true });
    const steps = checkedSteps(framework, input);
    for (const { spec, existing, step } of steps) {
      const foreign = foreignRolesWarning(spec, capacity.roles);
      if (foreign) await send({ message: foreign, warning: true });
      if (step === 'refuse')
        await send({ message: `${differs(spec)} This dry run is as with --replace.`, warning: true });
      if (existing && step === 'keep')
        await send({ message: `Nothing would be launched: ${unchanged(existing)}`, warning: true });
    }
    const forecasts = forecast(framework.state, steps, framework.cluster.state.agents.byId, Date.now());
    const rehearsal = new Rehearsal(
      capacity,
      forecasts.flatMap((each) => each.killed),
    );
    const killed = forecasts
      .flatMap((each) => [...each.killed, ...each.rolled])
      .map((task) => atStake(framework, task));
    const executorUri = input.executorUri ?? framework.store.settings.executorUri;
    const sender = { frameworkId: framework.state.frameworkId, executorUri };
    const result: Omit<ActionOutput<'dryRun'>, 'message'> = { tasks: [], unplaced: [], killed };
    for (const { spec, request: wanted, held, reason } of forecasts) {
      const { placed, unplaced } = await rehearsal.place(wanted);
      for (const assignment of placed) {
        const { slot, share, index } = assignment;
        const resources = summarizeResources([...share.main, ...share.sidecars.flat()]);
        const name = instanceName({ spec }, index);
        const info = input.taskInfo && { task_info: previewLaunch(wanted.spec, name, assignment, sender) };
        result.tasks.push({ name, index, agent_id: slot.agentId, hostname: slot.hostname, resources, ...info });
      }
      if (unplaced) result.unplaced.push(unplaced);
      if (held > 0) {
        const waiting = { waiting_for: reason?.message ?? 'its turn', reasons: reason ? [reason] : [] };
        result.unplaced.push({ job: spec.id, instances: held, ...waiting });
      }
    }
    const waiting = result.unplaced.reduce((sum, { instances }) => sum + instances, 0);
    return {
      ...result,
      message: `Would ${killed.length > 0 ? `kill ${count(killed.length, 'task')} and ` : ''}launch ${count(result.tasks.length, 'task')} now${waiting > 0 ? `, and ${waiting} would wait` : ''}. Nothing was submitted.`,
    };
  },
};
