// Why nothing lands on an agent, or what its drain waits for.
import type { AgentRecord } from '../../../cluster/records.js';
import { VITAL } from '../../../cluster/unallocated.js';
import type { Framework } from '../../../framework/framework.js';
import { isRemote } from '../../../framework/placement/regions.js';
import { hasGpus } from '../../../framework/placement/slots.js';
import type { Capacity } from '../../../framework/waits/capacity.js';
import { chargedFor } from '../../../framework/waits/quota-budget.js';
import { survey } from '../../../framework/waits/survey.js';
import { agentName, amountsOf, heldFor, ofOneAgent, reasonsOf } from '../../../framework/waits/wording.js';
import { regionOf } from '../../../mesos/domain.js';
import { formatDuration } from '../../../mesos/durations.js';
import { quantitiesOf, quantityIn } from '../../../mesos/quantities.js';
import { reservedRole } from '../../../mesos/resources.js';
import { count, shellQuote } from '../../../util/text.js';
import type { Reason } from '../../../views/reasons.js';
import { tasksByFramework } from '../actions/handler.js';
import { stateReason } from './agent-state.js';
import type { Answer, WhyRequest } from './answer.js';
import { takesOffers } from './framework.js';

const MOST_JOBS = 5;

/** The master keeps a task until its framework has acknowledged its end. */
function drainReasons(framework: Framework, agent: AgentRecord): Reason[] {
  const live = tasksByFramework(framework, framework.tasksOn(agent)).map((tasks): Reason => ({
    kind: 'killing',
    message: `The drain waits for the end of the tasks of ${tasks}.`,
  }));
  const absent = [...framework.cluster.state.frameworks.values()].filter(
    ({ connected, removed, tasks }) =>
      !connected &&
      !removed &&
      [...tasks.values()].some(({ agentId, cause }) => agentId === agent.id && cause === 'drained'),
  );
  return [
    ...live,
    ...absent.map(({ info }): Reason => ({
      kind: 'disconnected',
      message: `${info.name} is disconnected, and the drain cannot end until it has acknowledged the end of its tasks.`,
    })),
  ];
}

function explainInactive(framework: Framework, agent: AgentRecord, state: Reason): Answer {
  const name = agentName(agent);
  const tasks = framework.tasksOn(agent);
  if (agent.state === 'draining') {
    const waits = tasks.length > 0 ? `waits for ${count(tasks.length, 'task')}` : 'no task runs there any more';
    return { summary: `${name} is draining, and ${waits}.`, reasons: [...drainReasons(framework, agent), state] };
  }
  const isSwitchedOff = agent.state === 'drained' || agent.state === 'deactivated';
  const away = isSwitchedOff ? [] : tasksByFramework(framework, tasks);
  return {
    summary: `Nothing lands on ${name}, because it is ${agent.state}.`,
    reasons: [
      state,
      ...away.map((line): Reason => ({ kind: 'agent_lost', message: `Out of sight are the tasks of ${line}.` })),
    ],
    remedies: isSwitchedOff ? [`mesos-ts agent reactivate ${shellQuote(name)}`] : [],
  };
}

function roomReasons(framework: Framework, agent: AgentRecord, capacity: Capacity): Reason[] {
  const unallocated = capacity.unallocatedOn(agent);
  const spent = VITAL.filter((name) => quantityIn(quantitiesOf(unallocated), name) === 0);
  if (spent.length > 0) {
    const users = tasksByFramework(framework, framework.tasksOn(agent), 3).join('; ');
    return [
      {
        kind: 'size',
        message: `All of its ${spent.join(' and ')} ${spent.join() === 'mem' ? 'is' : 'are'} in use${users && `, by ${users}`}.`,
      },
    ];
  }
  const roles = [...new Set(unallocated.map(reservedRole))].filter((role) => role !== '*');
  const reserved = roles.map((role): Reason => {
    const amounts = amountsOf(quantitiesOf(unallocated.filter((each) => reservedRole(each) === role)));
    const idle =
      framework.cluster.holdings.roles.get(role)?.frameworkIds.length === 0 ? ', which has no framework' : '';
    return { kind: 'reserved', message: `Of what is free, ${amounts} are reserved for the role ${role}${idle}.` };
  });
  const offered = framework.cluster.holdings
    .offersOn(agent.id)
    .map(({ frameworkId, resources, firstSeenAt }): Reason => {
      const to = `${capacity.frameworkName(frameworkId)}${heldFor(firstSeenAt, Date.now())}`;
      return { kind: 'offered', message: `${amountsOf(quantitiesOf(resources))} are on offer to ${to}.` };
    });
  const hasOpenRoom = VITAL.every((name) => quantityIn(chargedFor(unallocated), name) > 0);
  return hasOpenRoom ? [...offered, ...reserved] : [...reserved, ...offered];
}

function demandReasons({ cluster }: Framework, agent: AgentRecord, { homeRegion }: Capacity): Reason[] {
  const reasons: Reason[] = [];
  if (agent.maintenanceAt !== undefined) {
    const left = agent.maintenanceAt - Date.now();
    const when = left > 0 ? `begins in ${formatDuration(left)}` : 'has begun';
    reasons.push({
      kind: 'maintenance',
      message: `Its maintenance ${when}. Its offers say so, and frameworks may shun it.`,
    });
  }
  const taking = [...cluster.state.frameworks.values()].filter((each) => takesOffers(cluster, each));
  const able = (capability: string): boolean =>
    taking.some(({ info }) => info.capabilities?.some(({ type }) => type === capability));
  const nobodyHas = (capability: string): string => `no framework that takes offers has the capability ${capability}`;
  if (taking.length === 0 && cluster.loaded)
    reasons.push({ kind: 'suppressed', message: 'No framework is asking for offers.' });
  else if (isRemote(agent, homeRegion) && !able('REGION_AWARE'))
    reasons.push({
      kind: 'constraint',
      message: `It is in the region ${regionOf(agent)}, and ${nobodyHas('REGION_AWARE')}.`,
    });
  else if (hasGpus(agent.resources) && !able('GPU_RESOURCES'))
    reasons.push({
      kind: 'constraint',
      message: `It has GPUs, and ${nobodyHas('GPU_RESOURCES')}, which a master asks for by default.`,
    });
  return reasons;
}

/** Why our own waiting jobs do not take it. */
async function ownJobReasons(framework: Framework, agent: AgentRecord, capacity: Capacity): Promise<Reason[]> {
  const reasons: Reason[] = [];
  for (const job of [...framework.state.waitingJobs].slice(0, MOST_JOBS)) {
    const wanted = framework.placementWanted(job);
    if (!wanted) continue;
    const found = await survey({ ...capacity, agents: [agent] }, wanted);
    const [reason] = found.total > 0 ? reasonsOf(found, capacity) : [];
    if (reason)
      reasons.push({
        kind: reason.kind,
        message: `Our job ${job.spec.id} waits, and cannot go there. ${ofOneAgent(reason)}`,
      });
  }
  return reasons;
}

export async function explainAgent({ framework, quick }: WhyRequest, agent: AgentRecord): Promise<Answer> {
  const { cluster } = framework;
  const capacity = await framework.surveys.capacity(quick);
  const state = stateReason(agent);
  if (state) return explainInactive(framework, agent, state);
  const free = amountsOf(quantitiesOf(capacity.unallocatedOn(agent))) || 'nothing';
  const reasons = [
    ...roomReasons(framework, agent, capacity),
    ...(await ownJobReasons(framework, agent, capacity)),
    ...demandReasons(framework, agent, capacity),
  ];
  const has = `${agentName(agent)} runs ${count(framework.tasksOn(agent).length, 'task')}. Not in use: ${free}.`;
  return {
    summary: reasons.length > 0 ? has : `${has} Nothing that Mesos tells of keeps tasks away.`,
    reasons,
    missing: cluster.holdings.gaps,
  };
}
