// Finds the three centres of integers that are spread over three executors: node scheduler.js
// Each round broadcasts the centres so far, and reduces the executors' sums and counts to better ones.
import {
  broadcast,
  channelToExecutor,
  cutResources,
  type MessageChannel,
  parseResources,
  SchedulerDriver,
  startLocalCluster,
  toTypedArray,
} from 'mesos-ts';

const WORKERS = 3;
// They lie around 100, 400 and 900.
const numbers = Int32Array.from({ length: 30_000 }, (_, index) => 100 * ((index % 3) + 1) ** 2 + (index % 41) - 20);

const cluster = await startLocalCluster({ agents: WORKERS });
const driver = new SchedulerDriver(cluster.connection, { framework: { name: 'k-means' } });
// An agent's plain node cannot run TypeScript, so it gets the JavaScript that is compiled from executor.ts.
const command = { shell: false, value: process.execPath, arguments: ['node', `${import.meta.dirname}/executor.js`] };
const share = { resources: parseResources('cpus:0.1;mem:128') };
const channels = new Map<string, MessageChannel>();

driver.on('offers', async (offers) => {
  for (const { id, agent_id, resources = [] } of offers) {
    const forExecutor = cutResources(resources, share);
    const forTask = forExecutor.fits ? cutResources(forExecutor.rest, share) : forExecutor;
    if (channels.size === WORKERS || !forExecutor.fits || !forTask.fits) {
      await driver.decline([id.value]);
      continue;
    }
    const name = `worker-${channels.size}`;
    const size = numbers.length / WORKERS;
    const data = new Uint8Array(numbers.slice(channels.size * size, (channels.size + 1) * size).buffer);
    const executor = { executor_id: { value: name }, command, resources: forExecutor.taken };
    channels.set(name, channelToExecutor(driver, { agentId: agent_id.value, executorId: name }));
    await driver.launch(
      [id.value],
      [{ name, task_id: { value: name }, agent_id, resources: forTask.taken, executor, data }],
    );
  }
});

async function findCentres(): Promise<void> {
  let centres = Int32Array.of(0, 150, 1000);
  for (let round = 1; ; round++) {
    // A reply holds a sum and a count for each centre.
    const { value: totals, failures } = await broadcast(channels, centres, {
      initial: new Float64Array(centres.length * 2),
      reduce: (sums, reply) => toTypedArray(Float64Array, reply).map((value, index) => value + (sums[index] ?? 0)),
    });
    if (failures.size > 0)
      throw new AggregateError(failures.values(), `No reply from ${[...failures.keys()].join(', ')}`);
    const better = centres.map((old, at) => {
      const [sum = 0, count = 0] = totals.subarray(at * 2);
      return count > 0 ? Math.round(sum / count) : old;
    });
    console.log(`round ${round}: ${better.join(' ')}`);
    if (better.every((centre, at) => centre === centres[at])) return;
    centres = better;
  }
}

const running = new Set<string>();
driver.on('statusUpdate', ({ task_id, state, message }) => {
  if (state !== 'TASK_RUNNING') throw new Error(`${task_id.value}: ${state} ${message}`);
  if (running.has(task_id.value) || running.add(task_id.value).size < WORKERS) return;
  // Not awaited: replies are events too, and the next event waits for this handler.
  findCentres().then(
    () => driver.stop(),
    (error: Error) => driver.abort(error),
  );
});

await driver.start();
const { error } = await driver.join();
await cluster.close();
if (error) throw error;
