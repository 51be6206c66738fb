// Frameworks subscribe, change, disconnect and are removed.
import { FrameworkInfo as FrameworkInfoCodec } from '../../generated/codecs.js';
import type { FrameworkInfo, scheduler } from '../../generated/types.js';
import { rolesOf } from '../../mesos/frameworks.js';
import { MAX_TIMER_MS } from '../../util/async.js';
import { badRequest, Refusal, refuseIf } from '../http/server.js';
import { frameworkIdOf, nowInfo, remember, sameMessage } from '../messages.js';
import { finishDraining } from './agent-departure.js';
import { changeProblem, frameworkProblem } from './check-framework.js';
import { frameworkListing } from './listings.js';
import { compileConstraints } from './offer-constraints.js';
import { offersTo, removeOffer, rescindOffer } from './offers.js';
import { Framework, type Master } from './state.js';
import { changeTask, masterStatus, releaseAgent, retireTask } from './tasks.js';

const COMPLETED_FRAMEWORKS = 50;

type Wishes = scheduler.Call.Subscribe;
type Subscription = NonNullable<Framework['subscription']>;
type Allocation = Pick<Framework, 'suppressed' | 'constraints' | 'agentTests'>;

function readAllocation({ framework_info, suppressed_roles = [], offer_constraints = {} }: Wishes): Allocation {
  const isForeign = (role: string): boolean => !rolesOf(framework_info).includes(role);
  const foreign = suppressed_roles.filter(isForeign);
  if (foreign.length > 0)
    throw badRequest(`Suppressed roles { ${foreign.join(', ')} } are not contained in the set of roles`);
  const constrained = Object.keys(offer_constraints.role_constraints ?? {}).find(isForeign);
  if (constrained !== undefined) {
    throw badRequest(
      `Offer constraints specify \`role_constraints\` for a role '${constrained}' not contained in the set of roles`,
    );
  }
  return {
    suppressed: new Set(suppressed_roles),
    constraints: offer_constraints,
    agentTests: compileConstraints(offer_constraints),
  };
}

function change(master: Master, framework: Framework, info: FrameworkInfo, allocation: Allocation): void {
  const roles = rolesOf(info);
  const isRevived = (role: string): boolean => framework.suppressed.has(role) && !allocation.suppressed.has(role);
  if (roles.some(isRevived)) master.allocator.now();
  framework.filters = framework.filters.filter(({ role }) => roles.includes(role) && !isRevived(role));
  framework.inverseFilters.clear();
  Object.assign(framework, { info }, allocation);
  for (const offer of offersTo(master, framework)) {
    if (!roles.includes(offer.allocation_info?.role ?? '*')) rescindOffer(master, offer);
  }
  master.allocator.onNextBeat();
}

/** The agents answer by sending their unacknowledged updates again. */
function announceChange(master: Master, framework: Framework): void {
  master.publish({ type: 'FRAMEWORK_UPDATED', framework_updated: { framework: frameworkListing(framework) } });
  for (const { link } of master.agents.values()) link?.send((agent) => agent.updateFramework(framework.info));
}

function dropSubscription(master: Master, framework: Framework): void {
  framework.subscription?.stream.end();
  framework.subscription = undefined;
  clearTimeout(framework.failoverTimer);
  for (const offer of offersTo(master, framework)) removeOffer(master, offer);
  for (const agent of master.agents.values()) agent.inverseOffers.delete(framework.id);
}

function removeAt(master: Master, framework: Framework, time: number): void {
  const left = time - Date.now();
  const expire = (): void =>
    left > MAX_TIMER_MS ? removeAt(master, framework, time) : removeFramework(master, framework);
  framework.failoverTimer = setTimeout(expire, Math.min(left, MAX_TIMER_MS));
}

function disconnect(master: Master, framework: Framework): void {
  master.log.write(
    `Disconnecting ${framework.title}, which has ${framework.info.failover_timeout ?? 0}secs to fail over`,
  );
  dropSubscription(master, framework);
  framework.filters = [];
  framework.inverseFilters.clear();
  removeAt(master, framework, Date.now() + (framework.info.failover_timeout ?? 0) * 1000);
}

function connect(master: Master, framework: Framework, subscription: Subscription): void {
  if (framework.subscription) framework.send({ type: 'ERROR', error: { message: 'Framework failed over' } });
  else master.allocator.now();
  dropSubscription(master, framework);
  framework.subscription = subscription;
  framework.recovered = false;
  framework.reregisteredAt = nowInfo();
  framework.registeredAt ??= framework.reregisteredAt;

  const { heartbeatMs } = master.settings;
  const framework_id = { value: framework.id };
  const subscribed = { framework_id, heartbeat_interval_seconds: heartbeatMs / 1000, master_info: master.info };
  framework.send({ type: 'SUBSCRIBED', subscribed });
  framework.send({ type: 'HEARTBEAT' });
  subscription.stream.repeat({ type: 'HEARTBEAT' }, heartbeatMs);
  void subscription.stream.closed.then(() => {
    if (framework.subscription === subscription) disconnect(master, framework);
  });
}

function admit(master: Master, wishes: Wishes, subscription: Subscription): void {
  const asked = wishes.framework_info;
  refuseIf(frameworkProblem(master, asked));
  const allocation = readAllocation(wishes);
  const known = master.frameworks.get(frameworkIdOf(asked));
  // An id that this master has never heard of may be from before a failover, so it is taken as it is.
  const id = frameworkIdOf(asked) ? asked.id : master.newId('framework');
  const { user, checkpoint = false } = known?.info ?? asked;
  const info = { ...asked, id, user, checkpoint };
  if (known) refuseIf(changeProblem(known.info, info));

  const framework = known ?? new Framework(info);
  master.frameworks.set(framework.id, framework);
  change(master, framework, info, allocation);
  connect(master, framework, subscription);
  master.log.write(`Subscribed ${framework.title} with roles { ${rolesOf(info).join(', ')} }`);
  if (!known) master.publish({ type: 'FRAMEWORK_ADDED', framework_added: { framework: frameworkListing(framework) } });
  if (frameworkIdOf(asked)) announceChange(master, framework);
}

/** By now the status is 200, so a refusal is an ERROR event. */
export function subscribe(master: Master, wishes: Wishes, subscription: Subscription): void {
  try {
    admit(master, wishes, subscription);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    master.log.write(`Refusing subscription of framework '${wishes.framework_info.name}': ${error.message}`, 'W');
    subscription.stream.send({ type: 'ERROR', error: { message: error.message } });
    subscription.stream.end();
  }
}

export function updateFramework(master: Master, framework: Framework, wishes: Wishes): void {
  const info = { checkpoint: false, ...wishes.framework_info };
  refuseIf(frameworkProblem(master, info), 'Supplied FrameworkInfo is not valid: ');
  refuseIf(changeProblem(framework.info, info), 'FrameworkInfo update is not valid: ');
  const before = framework.info;
  change(master, framework, info, readAllocation(wishes));
  if (!sameMessage(FrameworkInfoCodec, before, info)) announceChange(master, framework);
}

/** The roles that a call names, or all of the framework's. One foreign role voids the call. */
function chosenRoles({ info }: Framework, named: string[] = []): string[] {
  if (named.length === 0) return rolesOf(info);
  return named.every((role) => rolesOf(info).includes(role)) ? named : [];
}

export function suppress(framework: Framework, named: string[] | undefined): void {
  for (const role of chosenRoles(framework, named)) framework.suppressed.add(role);
}

export function revive(master: Master, framework: Framework, named: string[] | undefined): void {
  const roles = chosenRoles(framework, named);
  for (const role of roles) framework.suppressed.delete(role);
  framework.filters = framework.filters.filter(({ role }) => !roles.includes(role));
  framework.inverseFilters.clear();
  master.allocator.now();
}

/** The framework hears no last updates. */
export function removeFramework(master: Master, framework: Framework): void {
  master.log.write(`Removing ${framework.title}`);
  dropSubscription(master, framework);
  const ending = { message: `Framework ${framework.id} removed`, reason: 'REASON_FRAMEWORK_REMOVED' } as const;
  for (const task of [...framework.tasks.values(), ...framework.unreachableTasks.values()]) {
    changeTask(master, task, masterStatus(task, 'TASK_KILLED', ending));
    retireTask(master, task);
  }
  for (const agent of master.agents.values()) {
    agent.link?.send((port) => port.removeFramework(framework.id));
    agent.inverseAnswers.delete(framework.id);
    releaseAgent(master, agent, framework.id);
    finishDraining(master, agent);
  }
  framework.removedAt = nowInfo();
  master.frameworks.delete(framework.id);
  master.removedFrameworkIds.add(framework.id);
  remember(master.completedFrameworks, framework, COMPLETED_FRAMEWORKS);
  master.publish({ type: 'FRAMEWORK_REMOVED', framework_removed: { framework_info: framework.info } });
}
