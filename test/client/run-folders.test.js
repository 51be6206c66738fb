import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { AgentClient } from '../../src/client/agent-client.js';
import { RunFolders } from '../../src/client/files/run-folders.js';
import { agent_Response } from '../../src/generated/codecs.js';
import { listen } from '../support/fake-master.js';
import { readRecording } from '../support/recordings.js';

const recording = readRecording('clusterd/reused-executor-id');
const state = recording.find(({ path }) => path === '/state').text;
const { id: agentId, frameworks, completed_frameworks } = JSON.parse(state);
const [first] = [...frameworks, ...completed_frameworks][0].completed_executors;
const [latest, , own] = recording.flatMap(({ kind, message }) =>
  kind === 'call' ? message.read_file.path.replace('/stdout', '') : [],
);
const run = { agentId, latest, taskId: first.completed_tasks[0].id, containerId: first.container };

async function find(t, open, wanted) {
  const flags = { type: 'GET_FLAGS', get_flags: { flags: [{ name: 'work_dir', value: '/var/lib/mesos/' }] } };
  const replies = { '/state': state, '/api/v1': agent_Response.encode(flags) };
  const server = createServer(({ url }, response) =>
    open.includes(url) ? response.end(replies[url]) : response.writeHead(403).end(),
  );
  const { address } = await listen(t, server);
  const agent = new AgentClient({ master: address }, `http://${address}`);
  t.after(() => agent.close());
  return new RunFolders().find(agent, wanted, t.signal);
}

test("an earlier run is found from the agent's flags, or else from its state", async (t) => {
  assert.equal(await find(t, ['/api/v1'], run), own);
  assert.equal(await find(t, ['/state'], run), own);
  assert.equal(await find(t, [], run), undefined);
});

test('a task that never reported is found by its id, and is never given the run of another', async (t) => {
  const silent = { ...run, containerId: undefined };
  assert.equal(await find(t, ['/api/v1', '/state'], silent), own);
  await assert.rejects(find(t, ['/state'], { ...silent, taskId: 'forgotten' }), { code: 'not_found' });
});
