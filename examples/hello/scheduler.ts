// Runs three tasks under an executor of its own: node scheduler.js [MASTER]
// With no master it starts the local cluster. A real cluster's agents need node, this folder and the mesos-ts
// package at the same paths as here.
import { cutResources, isFinalState, parseResources, SchedulerDriver, startLocalCluster } from 'mesos-ts';

const master = process.argv[2] ?? '';
const cluster = master ? undefined : await startLocalCluster();
const driver = new SchedulerDriver(cluster?.connection ?? { master }, { framework: { name: 'hello' } });
// An agent's plain node cannot run TypeScript, so it gets the JavaScript that is compiled from executor.ts.
const command = { shell: false, value: process.execPath, arguments: ['node', `${import.meta.dirname}/executor.js`] };
const share = { resources: parseResources('cpus:0.1;mem:128') };
const waiting = ['Ada', 'Grace', 'Edsger'];
const unfinished = new Set(waiting);

driver.on('offers', async (offers) => {
  for (const { id, agent_id, resources = [] } of offers) {
    const forExecutor = cutResources(resources, share);
    const forTask = forExecutor.fits ? cutResources(forExecutor.rest, share) : forExecutor;
    const name = forTask.fits && waiting.shift();
    if (!name || !forExecutor.fits) {
      await driver.decline([id.value]);
      continue;
    }
    const executor = { executor_id: { value: name }, command, resources: forExecutor.taken };
    const task = { name, task_id: { value: name }, agent_id, resources: forTask.taken, executor };
    await driver.launch([id.value], [{ ...task, data: Buffer.from(name) }]);
  }
});

driver.on('statusUpdate', ({ task_id, state, message = '' }) => {
  if (!isFinalState(state)) return;
  console.log(`${task_id.value}: ${state} ${message}`);
  unfinished.delete(task_id.value);
  if (unfinished.size === 0) void driver.stop();
});

await driver.start();
const { error } = await driver.join();
await cluster?.close();
if (error) throw error;
