// Launches tasks that stall or run out of time, and asks what an operator would. Returns it all as a recording's lines.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { waitFor } from '../support/wait.js';
import { amount, askAgent, askMaster, callOf, frameworkInfo, id, scalar, Scheduler, small, taskInfo } from './wire.js';

export async function actOutTrouble(cluster, port = 0) {
  const [lines, began] = [[], Date.now()];
  const note = (who, kind, more) => lines.push({ ms: Date.now() - began, who, kind, ...more });
  let downloads = 0;
  const stalling = createServer((_request, response) => {
    downloads++;
    response.writeHead(200, { 'Content-Length': 2 }).write('x');
  });
  await once(stalling.listen(port, '127.0.0.1'), 'listening');
  const fetching = { command: { value: 'true', uris: [{ value: `http://127.0.0.1:${stalling.address().port}/big` }] } };
  const timed = { max_completion_time: { nanoseconds: 300_000_000n } };

  const scheduler = await Scheduler.subscribe(cluster, frameworkInfo({ capabilities: ['TASK_KILLING_STATE'] }));
  const offer = await scheduler.offer((each) => amount(each, 'disk'));
  const group = (name, ...tasks) => {
    const resources = [...small(), scalar('disk', 32)];
    const executor = { type: 'DEFAULT', executor_id: id(name), framework_id: scheduler.id, resources };
    return callOf('LAUNCH_GROUP', { executor, task_group: { tasks } });
  };
  const task = (name, more) => taskInfo(offer, name, 'exec sleep 600', more);
  const negative = { max_completion_time: { nanoseconds: -1n } };
  await scheduler.accept(
    offer,
    callOf('LAUNCH', { task_infos: [task('stuck', fetching), task('late', timed), task('negative', negative)] }),
    group('pod', task('late-member', timed), task('sidecar')),
    group('stuck-pod', task('stuck-member', fetching)),
  );

  const ask = async (who, type, body) => {
    const {
      status,
      text,
      headers: _,
      ...message
    } = await (who === 'agent' ? askAgent(offer, type, body) : askMaster(cluster, type, body));
    note(who, 'call', { message: callOf(type, body) });
    note(who, 'reply', text === undefined ? { status, message } : { status, text });
  };
  await waitFor('both downloads, and the other tasks and their executors to end', async () => {
    const { completed_tasks } = (await askAgent(offer, 'GET_TASKS')).get_tasks;
    const { containers } = (await askAgent(offer, 'GET_CONTAINERS')).get_containers;
    return downloads === 2 && completed_tasks.length === 3 && containers.length === 2;
  });
  for (const message of scheduler.stream.events) if (message.update) note('scheduler', 'event', { message });
  await ask('operator', 'GET_TASKS');
  await ask('agent', 'GET_TASKS');
  await ask('agent', 'GET_CONTAINERS', { show_nested: true });
  for (const path of [`${scheduler.sandbox('stuck')}/stderr`, `${scheduler.sandbox('stuck-pod')}/tasks/stuck-member`])
    await ask('agent', 'READ_FILE', { path, offset: 0 });
  for (const who of ['operator', 'agent']) {
    for (const path of ['/master/log', '/slave/log', '/agent/log', '/master/log/x'])
      await ask(who, 'READ_FILE', { path, offset: 0, length: 4 });
    await ask(who, 'READ_LOG', { source: 'AGENT', length: 4 });
    await ask(who, 'GET_METRICS');
  }
  await scheduler.call('TEARDOWN');
  stalling.close().closeAllConnections();
  return lines;
}
