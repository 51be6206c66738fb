// Everything that the daemon knows of one thing, with Mesos's own JSON for it.
import { openExtras, usedBy, type AgentRecord } from '../../../cluster/records.js';
import { frameworkRow } from '../../../cluster/rows.js';
import { statesOf, type TaskRecord } from '../../../cluster/task-record.js';
import type { Framework } from '../../../framework/framework.js';
import { offerRow } from '../../../framework/offers/pool.js';
import type { Task, TaskState, TaskStatus } from '../../../generated/types.js';
import { nestContainerIds } from '../../../mesos/ids.js';
import { stringifyJson } from '../../../mesos/json.js';
import type { Detail, Queries, StateChange } from '../../../rpc/queries.js';
import { MesosError } from '../../../util/errors.js';
import { quote } from '../../../util/text.js';
import { isoTime } from '../../../util/time.js';
import type { Kind } from '../../../views/view.js';
import { executorRows } from '../lists/executors.js';
import { anyOfferRow, listedAgentRow } from '../lists/holdings.js';
import { bestOf, Fit, type Match } from '../name-match.js';
import { awaitNames, catchUp, type ApiRequest } from '../request.js';
import { instancesOf } from './instances.js';

const historyOf = (task: TaskRecord): StateChange[] =>
  statesOf(task).map(({ at, state, reason = null, message = null }) => ({ time: isoTime(at), state, reason, message }));

function mesosTask({ cluster }: Framework, task: TaskRecord, history: StateChange[]): Task {
  const ids = { task_id: { value: task.id }, agent_id: { value: task.agentId } };
  const statuses = history
    .filter(({ state }) => state !== 'TASK_STAGING')
    .map(({ time, state, reason, message }): TaskStatus => ({
      ...ids,
      state: state as TaskState,
      reason: (reason ?? undefined) as TaskStatus.Reason | undefined,
      message: message ?? undefined,
      timestamp: Date.parse(time) / 1000,
    }));
  const last = statuses.at(-1);
  if (last)
    Object.assign(last, {
      healthy: task.healthy,
      container_status: task.container && { container_id: nestContainerIds(task.container.split('/')) },
    });
  return {
    ...openExtras(cluster.state.task(task.frameworkId, task.id)),
    name: task.name,
    ...ids,
    framework_id: { value: task.frameworkId },
    executor_id: task.executorId === undefined ? undefined : { value: task.executorId },
    state: task.state as TaskState,
    resources: task.resources,
    statuses,
  };
}

function mesosAgent(framework: Framework, agent: AgentRecord): object {
  const { id, hostname, attributes, domain, state, version, pid, resources } = agent;
  const draining = state === 'draining' || state === 'drained';
  return {
    agent_info: { id: { value: id }, hostname, port: Number(pid?.split(':').at(-1)) || undefined, attributes, domain },
    active: state === 'active',
    deactivated: draining || state === 'deactivated',
    drain_info: draining ? { state: state.toUpperCase() } : undefined,
    version,
    pid,
    total_resources: resources,
    allocated_resources: usedBy(framework.tasksOn(agent)),
  };
}

function detailed<T>(
  found: Match<T> | undefined,
  describe: (item: T) => Pick<Detail, 'kind' | 'row' | 'instances'> & { json: unknown; history?: StateChange[] },
): Match<Detail> | undefined {
  const get = (item: T): Detail => {
    const { json, history = [], ...rest } = describe(item);
    return { ...rest, json: stringifyJson(json, 2), history } as Detail;
  };
  return found && { fit: found.fit, get: () => get(found.get()) };
}

function finders(
  { framework, names }: ApiRequest,
  name: string,
): Record<Kind, () => Match<Detail> | undefined | Promise<Match<Detail> | undefined>> {
  return {
    task: () =>
      detailed(names.matchTask(name), (task) => {
        const history = historyOf(task);
        return { kind: 'task', row: framework.taskRow(task), json: mesosTask(framework, task, history), history };
      }),
    job: () =>
      detailed(names.matchJob(name), (job) => ({
        kind: 'job',
        row: framework.jobRow(job),
        json: job.spec,
        instances: instancesOf(framework.state, job),
      })),
    async agent() {
      const found = names.matchAgent(name);
      if (found) await framework.cluster.holdings.refreshOffersIfOld();
      return detailed(found, (agent) => ({
        kind: 'agent',
        row: listedAgentRow(framework, agent),
        json: mesosAgent(framework, agent),
      }));
    },
    offer: async () =>
      detailed(names.matchOffers(name), ([offer]) => {
        const { offer: held, expiresAt } = framework.offers.pool.held.get(offer?.id.value ?? '') as {
          offer: NonNullable<typeof offer>;
          expiresAt: number;
        };
        return { kind: 'offer', row: offerRow(held, expiresAt), json: held };
      }) ??
      detailed(await names.matchAnyOffer(name), (offer) => ({
        kind: 'offer',
        row: anyOfferRow(framework, offer),
        json: {
          id: { value: offer.id },
          framework_id: { value: offer.frameworkId },
          agent_id: { value: offer.agentId },
          resources: offer.resources,
        },
      })),
    framework: () =>
      detailed(names.matchFramework(name), (each) => ({
        kind: 'framework',
        row: frameworkRow(each, each.id === framework.state.frameworkId),
        json: { framework_info: each.info, active: each.active, connected: each.connected },
      })),
    preemption: () => detailed(names.matchPreemption(name), (row) => ({ kind: 'preemption', row, json: row })),
    executor: async () =>
      detailed(names.matchExecutor(name, await executorRows(framework, true, false)), (row) => ({
        kind: 'executor',
        row,
        json: {
          executor_info: {
            executor_id: { value: row.id },
            framework_id: { value: row.framework_id },
            name: row.name ?? undefined,
          },
          agent_id: { value: row.agent_id },
        },
      })),
  };
}

export async function inspect(request: ApiRequest, { name, kind }: Queries['inspect']['input']): Promise<Detail> {
  await awaitNames(request, [name]);
  await catchUp(request);
  const byKind = finders(request, name);
  const found: (Match<Detail> | undefined)[] = [];
  const kinds = (request.names.exactIds(name) ? ['task', 'executor'] : Object.keys(byKind)) as Kind[];
  for (const each of kinds.filter((other) => other === (kind ?? other))) {
    // Executors cost a call to the master, so they are the last resort.
    if (each !== 'executor' || !bestOf(found)) found.push(await byKind[each]());
    if ((found.at(-1)?.fit ?? Fit.IdEnd) < Fit.IdEnd) break;
  }
  const best = bestOf(found);
  if (!best)
    throw new MesosError(
      'not_found',
      `There is no ${kind ?? 'task, job, agent, offer, framework or executor'} ${quote(name)}.`,
    );
  const rivals = found.filter((other) => other?.fit === Fit.IdEnd).map((other) => other?.get());
  if (best.fit === Fit.IdEnd && rivals.length > 1) {
    const candidates = rivals
      .map((detail) => `${detail?.kind} ${detail && 'id' in detail.row ? detail.row.id : ''}`)
      .join(', ');
    throw new MesosError('ambiguous', `${quote(name)} could be any of these: ${candidates}. Give more of the id.`);
  }
  return best.get();
}
