// POST /api/v1 on the master.
import { master_Call, master_Event, master_Response } from '../../generated/codecs.js';
import type { DrainConfig, master as api, Offer } from '../../generated/types.js';
import { fromNanoseconds, toNanoseconds } from '../../mesos/durations.js';
import { answerAbout } from '../http/about.js';
import { acceptedEncoding, EventStream, partOf, readCall, replyEmpty, replyMessage } from '../http/calls.js';
import { listFiles, readFile } from '../http/files.js';
import { badRequest, Refusal, type Exchange } from '../http/server.js';
import { deactivateAgent, drainAgent, markGone, reactivateAgent } from './agent-departure.js';
import { removeFramework } from './frameworks.js';
import { agentsListing, executorsListing, frameworksListing, stateListing, tasksListing } from './listings.js';
import { maintenanceStatus, startMaintenance, stopMaintenance, updateSchedule } from './maintenance.js';
import { aboutMaster } from './metrics.js';
import { operateOnAgent } from './operations.js';
import { quotaStatus, removeQuota, setQuota, updateQuotas } from './quota.js';
import { listRoles, updateWeights } from './roles.js';
import { MASTER_LOG, type Master } from './state.js';

const part = partOf('master');

function answer(master: Master, type: api.Call['type']): api.Response | undefined {
  const { registry, agents, info, startedAt } = master;
  switch (type) {
    case 'GET_STATE':
      return { get_state: stateListing(master) };
    case 'GET_AGENTS':
      return { get_agents: agentsListing(master) };
    case 'GET_FRAMEWORKS':
      return { get_frameworks: frameworksListing(master) };
    case 'GET_EXECUTORS':
      return { get_executors: executorsListing(master) };
    case 'GET_TASKS':
      return { get_tasks: tasksListing(master) };
    case 'GET_OPERATIONS':
      return {
        get_operations: { operations: [...agents.values()].flatMap(({ operations }) => [...operations.values()]) },
      };
    case 'GET_ROLES':
      return { get_roles: { roles: listRoles(master) } };
    case 'GET_WEIGHTS':
      if (registry.weights.size === 0) return {};
      return { get_weights: { weight_infos: [...registry.weights].map(([role, weight]) => ({ role, weight })) } };
    case 'GET_QUOTA':
      return { get_quota: { status: quotaStatus(master) } };
    case 'GET_MAINTENANCE_STATUS':
      return { get_maintenance_status: { status: maintenanceStatus(master) } };
    case 'GET_MAINTENANCE_SCHEDULE':
      return { get_maintenance_schedule: { schedule: { windows: registry.windows } } };
    case 'GET_MASTER': {
      const seconds = fromNanoseconds(startedAt) / 1000;
      return { get_master: { master_info: info, start_time: seconds, elected_time: seconds } };
    }
    default:
      return undefined;
  }
}

async function answerOnFiles({ files }: Master, call: api.Call): Promise<api.Response | undefined> {
  switch (call.type) {
    case 'LIST_FILES':
      return { list_files: { file_infos: await listFiles(files, part(call, 'list_files').path) } };
    case 'READ_FILE':
      return { read_file: await readFile(files, part(call, 'read_file')) };
    case 'READ_LOG': {
      const { offset = 0, length } = part(call, 'read_log');
      return { read_log: await readFile(files, { path: MASTER_LOG, offset, length }) };
    }
    default:
      return undefined;
  }
}

/** The calls that are an offer operation without an offer. */
function operationIn(call: api.Call): [{ agent_id?: { value: string } }, Offer.Operation] | undefined {
  switch (call.type) {
    case 'RESERVE_RESOURCES':
      return [part(call, 'reserve_resources'), { type: 'RESERVE', reserve: call.reserve_resources }];
    case 'UNRESERVE_RESOURCES':
      return [part(call, 'unreserve_resources'), { type: 'UNRESERVE', unreserve: call.unreserve_resources }];
    case 'CREATE_VOLUMES':
      return [part(call, 'create_volumes'), { type: 'CREATE', create: call.create_volumes }];
    case 'DESTROY_VOLUMES':
      return [part(call, 'destroy_volumes'), { type: 'DESTROY', destroy: call.destroy_volumes }];
    case 'GROW_VOLUME':
      return [part(call, 'grow_volume'), { type: call.type, grow_volume: call.grow_volume }];
    case 'SHRINK_VOLUME':
      return [part(call, 'shrink_volume'), { type: call.type, shrink_volume: call.shrink_volume }];
    default:
      return undefined;
  }
}

function drainConfig({ max_grace_period: grace, mark_gone = false }: api.Call.DrainAgent): DrainConfig {
  const max_grace_period = grace && toNanoseconds((grace.seconds ?? 0) * 1000 + (grace.nanos ?? 0) / 1e6);
  return { max_grace_period, mark_gone };
}

function perform(master: Master, call: api.Call): void {
  switch (call.type) {
    case 'TEARDOWN': {
      const framework = master.frameworks.get(part(call, 'teardown').framework_id.value);
      if (!framework) throw badRequest('No framework found with specified ID');
      return removeFramework(master, framework);
    }
    case 'DRAIN_AGENT':
      return drainAgent(master, part(call, 'drain_agent').agent_id.value, drainConfig(part(call, 'drain_agent')));
    case 'DEACTIVATE_AGENT':
      return deactivateAgent(master, part(call, 'deactivate_agent').agent_id.value);
    case 'REACTIVATE_AGENT':
      return reactivateAgent(master, part(call, 'reactivate_agent').agent_id.value);
    case 'MARK_AGENT_GONE':
      return markGone(master, part(call, 'mark_agent_gone').agent_id.value);
    case 'UPDATE_MAINTENANCE_SCHEDULE':
      return updateSchedule(master, part(call, 'update_maintenance_schedule').schedule);
    case 'START_MAINTENANCE':
      return startMaintenance(master, part(call, 'start_maintenance').machines);
    case 'STOP_MAINTENANCE':
      return stopMaintenance(master, part(call, 'stop_maintenance').machines);
    case 'UPDATE_WEIGHTS':
      return updateWeights(master, part(call, 'update_weights').weight_infos);
    case 'UPDATE_QUOTA':
      return updateQuotas(master, part(call, 'update_quota').quota_configs, call.update_quota?.force);
    case 'SET_QUOTA':
      return setQuota(master, part(call, 'set_quota').quota_request);
    case 'REMOVE_QUOTA':
      return removeQuota(master, part(call, 'remove_quota').role);
    case 'SET_LOGGING_LEVEL':
    case 'UNKNOWN':
      throw new Refusal(501, `The local cluster does not support ${call.type}`);
    default:
      throw badRequest("Failed to validate master::Call: Expecting 'type' to be present");
  }
}

function openStream(master: Master, exchange: Exchange): void {
  const { heartbeatMs } = master.settings;
  const stream = new EventStream(exchange, master_Event);
  stream.send({
    type: 'SUBSCRIBED',
    subscribed: { get_state: stateListing(master), heartbeat_interval_seconds: heartbeatMs / 1000 },
  });
  stream.send({ type: 'HEARTBEAT' });
  stream.repeat({ type: 'HEARTBEAT' }, heartbeatMs);
  master.subscribers.add(stream);
  void stream.closed.then(() => master.subscribers.delete(stream));
}

export async function serveOperator(master: Master, exchange: Exchange, caller: string | undefined): Promise<void> {
  const call = await readCall(exchange, master_Call);
  acceptedEncoding(exchange);
  if (master.stopped) throw new Refusal(503, 'No leader elected');
  if (call.type === 'SUBSCRIBE') return openStream(master, exchange);

  if (call.type === 'GET_METRICS') part(call, 'get_metrics');
  const response =
    answer(master, call.type) ??
    answerAbout(call.type, aboutMaster(master, caller !== undefined)) ??
    (await answerOnFiles(master, call));
  if (response) return replyMessage(exchange, master_Response, { type: call.type as api.Response.Type, ...response });
  master.log.write(`Processing call ${call.type}`);
  const operation = operationIn(call);
  if (operation) operateOnAgent(master, operation[0].agent_id?.value, operation[1], caller);
  else perform(master, call);
  replyEmpty(exchange, operation ? 202 : 200);
}
