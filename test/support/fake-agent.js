// A master of any version with one scripted agent, which runs the task `web` of another framework.
import http from 'node:http';
import { buffer } from 'node:stream/consumers';
import { agent_Call, agent_Response, master_Response } from '../../src/generated/codecs.js';
import { scratchCli } from './cli.js';
import { fakeMaster, listen } from './fake-master.js';

/** Mesos drops a call's type if it does not know it, and then fails to validate the call. */
export const UNKNOWN_CALL = { status: 400, text: "Failed to validate agent::Call: Expecting 'type' to be present" };

function reply(response, type, { status = 200, text, message }) {
  response.statusCode = status;
  if (message) response.setHeader('content-type', 'application/x-protobuf');
  return response.end(message ? type.encode(message) : text);
}

/** `answer(call)` gives the agent's `{ status, text, message }`, as in a recording. `ofMaster` has such answers by type. */
export async function fakeCluster(
  t,
  { version = '1.11.0', container = 'box', answer = () => UNKNOWN_CALL, ofMaster } = {},
) {
  const cli = scratchCli();
  t.after(async () => {
    await cli.run('stop --timeout 30s');
    await cli.close();
  });
  const versionReply = { message: { type: 'GET_VERSION', get_version: { version_info: { version } } } };
  const agentCalls = [];
  const serve = async (request, response) => {
    const call = agent_Call.decode(await buffer(request));
    agentCalls.push(call);
    reply(response, agent_Response, call.type === 'GET_VERSION' ? versionReply : answer(call));
  };
  const { address } = await listen(
    t,
    http.createServer((request, response) => void serve(request, response)),
  );

  const agent_id = { value: 'agent' };
  const task_id = { value: 'web' };
  const framework_id = { value: 'theirs' };
  const state = 'TASK_RUNNING';
  const statuses = [{ task_id, state, container_status: { container_id: { value: container } } }];
  const get_agents = {
    agents: [{ agent_info: { id: agent_id, hostname: 'a1' }, active: true, version, pid: `slave(1)@${address}` }],
  };
  const get_state = {
    get_agents,
    get_tasks: { tasks: [{ name: 'web', task_id, framework_id, agent_id, state, statuses }] },
  };
  const master_info = { id: 'master', ip: 0, port: 5050, version };
  const answers = {
    GET_VERSION: versionReply,
    GET_AGENTS: { message: { type: 'GET_AGENTS', get_agents } },
    READ_LOG: UNKNOWN_CALL,
    ...ofMaster,
  };
  const master = await fakeMaster(t, {
    intercept: ({ call }, response) => {
      const given = call?.type === 'RECONCILE' && !call.framework_id ? { status: 400 } : answers[call?.type];
      return given && reply(response, master_Response, given);
    },
    greet: (stream, { subscribe }) => {
      const subscribed = subscribe ? { framework_id: { value: 'ours' }, master_info } : { get_state };
      stream.send({ type: 'SUBSCRIBED', subscribed });
    },
  });
  cli.env.MESOS_MASTER = master.address;
  return { cli, master, agentCalls };
}
