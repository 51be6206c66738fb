import type { TaskRecord } from '../../../cluster/task-record.js';
import type { Framework } from '../../../framework/framework.js';
import { PlacementFailures } from '../../../framework/placement/failures.js';
import { place } from '../../../framework/placement/place.js';
import { hasGpus, type Slot } from '../../../framework/placement/slots.js';
import type { OwnTask } from '../../../framework/state/state.js';
import { instanceName } from '../../../framework/tasks/launcher.js';
import { regionOf } from '../../../mesos/domain.js';
import { summarizeResources } from '../../../mesos/resource-summary.js';
import { reservedRole, unusedResources } from '../../../mesos/resources.js';
import type { ActionOutput } from '../../../rpc/actions.js';
import { count } from '../../../util/text.js';
import { needCluster } from '../request.js';
import { atStake, type Handler } from './handler.js';
import { checkAll, checkedSteps, differs, liveTasksOf, replacedJobs, stepsOf, unchanged } from './jobs.js';

/** What our roles could be offered once the `leaving` tasks have ended, if nobody else took it first. */
function freeSlots(framework: Framework, leaving: OwnTask[]): Slot[] {
  const freed = new Set(leaving.map((task) => task.id));
  const stays = (task: TaskRecord): boolean => task.frameworkId !== framework.state.frameworkId || !freed.has(task.id);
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
    hasGpus: hasGpus(agent.resources),
    rest: unusedResources(
      agent.resources,
      framework
        .tasksOn(agent)
        .filter(stays)
        .flatMap((task) => task.resources),
    ).filter((resource) => roles.has(reservedRole(resource))),
  }));
}

/** A dry run has no subscription to learn it from. */
async function homeRegionOf({ cluster }: Framework, slots: Slot[]): Promise<string | undefined> {
  if (!slots.some(({ domain }) => domain)) return undefined;
  return regionOf((await cluster.operator.call({ type: 'GET_MASTER' }))?.get_master?.master_info);
}

export const dryRun: Handler<'dryRun'> = {
  async run(request, input) {
    const { framework, send } = request;
    checkedSteps(framework, input);
    await checkAll(input.jobs);
    await needCluster(request);
    await request.framework.cluster.answers.markMaintenance(false);
    const leaving = liveTasksOf(replacedJobs(framework, input));
    const slots = freeSlots(framework, leaving);
    const homeRegion = await homeRegionOf(framework, slots);
    const killed = leaving.map((task) => atStake(framework, task));
    const result: Omit<ActionOutput<'dryRun'>, 'message'> = { tasks: [], unplaced: [], killed };
    for (const { spec, existing, step } of stepsOf(framework, input)) {
      if (step === 'refuse') await send({ message: differs(spec), warning: true });
      if (existing && step === 'keep') {
        await send({ message: `Nothing would be launched: ${unchanged(existing)}`, warning: true });
        continue;
      }
      const failures = new PlacementFailures();
      const placed = place({ spec, instances: spec.instances, homeRegion, now: Date.now() }, slots, failures);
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
      const waitingFor = failures.describe('the freest agent') ?? 'an agent';
      if (placed.length < spec.instances)
        result.unplaced.push({ job: spec.id, instances: spec.instances - placed.length, waiting_for: waitingFor });
    }
    const waiting = result.unplaced.reduce((sum, { instances }) => sum + instances, 0);
    return {
      ...result,
      message: `Would ${killed.length > 0 ? `kill ${count(killed.length, 'task')} and ` : ''}launch ${count(result.tasks.length, 'task')} now${waiting > 0 ? `, and ${waiting} would wait` : ''}. Nothing was submitted.`,
    };
  },
};
