// The way to a cluster, one step at a time.
import { AgentClient, agentUrl } from '../../client/agent-client.js';
import type { MasterConnection } from '../../client/connection.js';
import { isTlsFailure } from '../../client/http/failures.js';
import { OperatorClient } from '../../client/operator-client.js';
import { SchedulerDriver } from '../../client/scheduler/driver.js';
import { SCHEDULER_PATH } from '../../client/scheduler/session.js';
import { encoded } from '../../client/subscription.js';
import { scheduler_Call } from '../../generated/codecs.js';
import type { master } from '../../generated/types.js';
import type { ConnectionOptions } from '../../mesos/connection.js';
import { abortable } from '../../util/async.js';
import { codeOf, MesosError, messageOf } from '../../util/errors.js';
import { count, listSome, quote } from '../../util/text.js';
import { abilitiesOf, execFinding, featuresFinding, type Abilities } from './abilities.js';
import { failed, ok, type Finding } from './finding.js';

export interface Setup {
  connection: MasterConnection;
  options: ConnectionOptions;
  roles: string[];
  readOnly: boolean;
  signal: AbortSignal;
}

const MASTER_WAIT_MS = 20_000;
const AGENT_WAIT_MS = 5000;
const AGENTS_ASKED = 20;

/** Closing the connection ends whatever this gave up on. */
async function answerWithin<T>(ms: number, who: string, { signal }: Setup, work: Promise<T>): Promise<T> {
  try {
    return await abortable(abortable(work, signal), AbortSignal.timeout(ms));
  } catch (error) {
    if (signal.aborted || codeOf(error) !== 'timeout') throw error;
    throw new MesosError('unreachable', `${who} did not answer in ${ms / 1000}s. Check any firewall on the way.`);
  }
}

/** A call with no framework, which changes nothing. A master authenticates it, redirects it, and then refuses it. */
async function callMaster(setup: Setup): Promise<unknown> {
  const { connection } = setup;
  const request = {
    ...encoded(connection, scheduler_Call, { type: 'RECONCILE', reconcile: {} }),
    path: SCHEDULER_PATH,
  };
  try {
    const { response } = await answerWithin(
      MASTER_WAIT_MS,
      'The master',
      setup,
      connection.request({ ...request, repeatable: true }),
    );
    response.close();
    return new MesosError(
      'protocol',
      `${connection.leader} takes a call that a Mesos master refuses. Check the address.`,
    );
  } catch (error) {
    return error instanceof MesosError && error.status === 400 ? undefined : error;
  }
}

async function* contact(setup: Setup): AsyncGenerator<Finding, void, void> {
  const { connection, options } = setup;
  const error = await callMaster(setup);
  const tlsFailed = isTlsFailure(error) || (codeOf(error) === 'invalid' && connection.scheme === 'https');
  const turnedAway = error instanceof MesosError && error.code === 'unauthorized' && error.status !== undefined;
  if (error && !tlsFailed && !turnedAway) return yield failed('leader', error);
  yield ok('leader', error ? 'a server answers' : `${connection.leader} leads`);

  if (tlsFailed) return yield failed('tls', error);
  if (!(connection.leader ?? connection.scheme).startsWith('https')) yield ok('tls', 'not in use');
  else if (options.tls?.insecure)
    yield { step: 'tls', result: 'warning', message: 'the certificate is not checked. Give its CA with --cacert.' };
  else yield ok('tls', 'the certificate is trusted');

  if (turnedAway) return yield failed('credentials', error);
  const principal = await connection.principal();
  const hasHeaders = options.headers ?? options.headerFile;
  yield ok(
    'credentials',
    principal ? `${quote(principal)} is let in` : hasHeaders ? 'the headers are accepted' : 'none are needed',
  );
}

/** Only subscribing tells what the ACLs allow. This framework takes no offer, and is removed at once. */
async function role(setup: Setup): Promise<Finding> {
  const { connection, roles } = setup;
  if (setup.readOnly) return { step: 'role', result: 'skipped', message: 'a read-only client registers no framework' };
  const driver = new SchedulerDriver(connection, { framework: { name: 'mesos-ts doctor', roles }, suppressed: true });
  driver.on('disconnected', (error) => driver.abort(error));
  try {
    await answerWithin(
      MASTER_WAIT_MS,
      'The master',
      setup,
      driver.start().then(() => driver.teardown().catch(() => {})),
    );
    return ok('role', `a framework may use ${listSome(roles.map(quote))}`);
  } catch (error) {
    const advice = codeOf(error) === 'refused' ? `. Choose another with --role, or ask for an ACL that allows it.` : '';
    return { ...failed('role', error), message: messageOf(error) + advice };
  } finally {
    await driver.abort();
  }
}

/** Gives what the agent can do, or else why it could not be asked. */
async function askAgent(
  setup: Setup,
  { pid = '', agent_info: { hostname, id } }: master.Response.GetAgents.Agent,
): Promise<Abilities | string> {
  try {
    const client = new AgentClient(setup.connection, agentUrl(setup.connection, pid, hostname, id?.value));
    await answerWithin(AGENT_WAIT_MS, client.url, setup, client.call({ type: 'GET_VERSION' }));
    return await answerWithin(AGENT_WAIT_MS, client.url, setup, abilitiesOf(client, hostname));
  } catch (error) {
    return `${hostname}: ${messageOf(error)}`;
  }
}

async function agents(setup: Setup, all: master.Response.GetAgents.Agent[]): Promise<[Finding, Abilities[]]> {
  const active = all.filter((agent) => agent.active);
  if (active.length === 0)
    return [{ step: 'agents', result: 'warning', message: 'none is active, so no task can run.' }, []];
  const stride = Math.ceil(active.length / AGENTS_ASKED);
  const asked = active.filter((_, index) => index % stride === 0);
  const answers = await Promise.all(asked.map((agent) => askAgent(setup, agent)));
  const problems = answers.filter((answer) => typeof answer === 'string');
  const abilities = answers.filter((answer) => typeof answer !== 'string');
  const sample =
    asked.length < active.length ? `${asked.length} asked of ${active.length}` : count(active.length, 'agent');
  if (problems.length === 0) return [ok('agents', `${sample}, all answering`), abilities];
  const message = `${sample}; logs, ls and exec will not work on ${problems.length}. ${problems[0]}`;
  return [{ step: 'agents', result: 'warning', message }, abilities];
}

async function* operatorApi(setup: Setup): AsyncGenerator<Finding, void, void> {
  const operator = new OperatorClient(setup.connection);
  let replies;
  try {
    const asking = Promise.all([operator.call({ type: 'GET_VERSION' }), operator.call({ type: 'GET_AGENTS' })]);
    replies = await answerWithin(MASTER_WAIT_MS, 'The master', setup, asking);
  } catch (error) {
    if (codeOf(error) !== 'unauthorized') return yield failed('operator_api', error);
    const message = `closed to us: what we know of the cluster is limited, and operator actions fail. ${messageOf(error)}`;
    return yield { step: 'operator_api', result: 'warning', message };
  }
  const version = replies[0]?.get_version?.version_info.version;
  yield ok('operator_api', `open, on Mesos ${version}`);
  const [finding, abilities] = await agents(setup, replies[1]?.get_agents?.agents ?? []);
  yield finding;
  yield execFinding(abilities);
  yield featuresFinding(version, abilities);
}

/** From the leader on. A refused role does not keep the steps after it from being tried. */
export async function* examine(setup: Setup): AsyncGenerator<Finding, void, void> {
  for await (const finding of contact(setup)) {
    yield finding;
    if (finding.result === 'failed') return;
  }
  yield await role(setup);
  yield* operatorApi(setup);
}
