import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseJson, stringifyJson } from '../../src/mesos/json.js';
import { testCluster } from '../support/cluster.js';
import { readRecording } from '../support/recordings.js';
import { actOutTrouble } from './troubled-tasks.js';
import { agentUrl, askAgent, askMaster, get, gist, Scheduler } from './wire.js';

const GLOG = /^[IWE]\d{8} \d\d:\d\d:\d\d\.\d{6} +\d+ \w+\.cpp:\d+\] /;

const taskGist = ({ name, state, statuses = [] }) => `${name} ${state}: ${statuses.map(gist).join(', ')}`;

function answerGist({ get_tasks, get_containers, read_file, read_log }) {
  if (get_tasks)
    return Object.entries(get_tasks)
      .flatMap(([list, tasks]) => tasks.map((task) => `${list} ${taskGist(task)}`))
      .toSorted();
  if (get_containers) {
    const entries = get_containers.containers.map(({ executor_id, container_id, resource_statistics: usage }) =>
      [
        executor_id?.value,
        'parent' in container_id,
        'mem_rss_bytes' in usage,
        usage.cpus_soft_limit,
        usage.mem_limit_bytes,
      ].join(),
    );
    return entries.toSorted();
  }
  const lastLine = atob((read_file ?? read_log.stdout ?? read_log).data)
    .trimEnd()
    .split('\n')
    .at(-1);
  return lastLine.replace(GLOG, 'GLOG ').replaceAll(/'[^']*'/g, 'NAME');
}

function essence(lines) {
  const statuses = lines.flatMap(({ message }) => message?.update?.status ?? []);
  const updates = statuses.map((status) => `${status.task_id.value} ${gist(status)}`).toSorted();
  const replies = lines.filter(({ kind }) => kind === 'reply');
  return {
    updates,
    answers: replies.map(({ who, status, text, message }) => [who, status, text ?? answerGist(message)]),
  };
}

test('tasks that stall in the fetcher or run out of time look as they do on Clusterd', async () => {
  const ours = await actOutTrouble(await testCluster({ auth: false, agents: 1 }));
  assert.deepEqual(essence(parseJson(stringifyJson(ours))), essence(readRecording('clusterd/troubled-tasks')));
});

test('the logs tell what became of a task and an agent, and begin again with a new process', async () => {
  const cluster = await testCluster({ auth: false, agents: 2 });
  const scheduler = await Scheduler.subscribe(cluster);
  const offer = await scheduler.launch([['broken', 'exit 3']], ({ hostname }) => hostname === 'a1');
  await scheduler.update('broken');
  await cluster.lose('a2');
  const text = async (reply) => (await reply).read_file.data.toString();
  const masterLog = () => text(askMaster(cluster, 'READ_FILE', { path: '/master/log', offset: 0 }));
  const agentLog = () => text(askAgent(offer, 'READ_FILE', { path: '/slave/log', offset: 0 }));
  for (const log of [await masterLog(), await agentLog()]) {
    assert.match(log, /TASK_FAILED 'Command exited with status 3' for task broken/);
    for (const line of log.trimEnd().split('\n').slice(1)) assert.match(line, GLOG);
  }
  assert.match(await masterLog(), /^W.* Marking agent \S+ \(a2\) unreachable/m);
  assert.equal((await get(`${cluster.url}/files/download?path=/master/log`)).bytes.toString(), await masterLog());

  const elected = async () => (await askMaster(cluster, 'GET_MASTER')).get_master.elected_time;
  const before = await elected();
  await cluster.restart('a1', { ms: 0 });
  await cluster.failover({ ms: 5 });
  assert.doesNotMatch((await masterLog()) + (await agentLog()), /broken/);
  assert.ok((await elected()) > before);
});

test('/monitor/statistics has the usage of each executor', async () => {
  const scheduler = await Scheduler.subscribe(await testCluster({ auth: false, agents: 1 }));
  const { offer } = await scheduler.start('idle', 'sleep 600');
  const [{ executor_id, source, statistics }] = (await get(`${agentUrl(offer)}/monitor/statistics`)).json();
  assert.deepEqual([executor_id, source, statistics.mem_limit_bytes], ['idle', 'idle', 64 * 2 ** 20]);
  assert.ok(statistics.mem_rss_bytes > 0);
});
