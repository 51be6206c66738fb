// Greets the name in its task's data, after a second's work that a kill can cut short. An agent starts it.
import { setTimeout as sleep } from 'node:timers/promises';
import { ExecutorDriver, type TaskInfo } from 'mesos-ts';

const driver = new ExecutorDriver();
const killed = new AbortController();

async function greet(task: TaskInfo): Promise<string> {
  await sleep(1000, undefined, { signal: killed.signal });
  return `Hello, ${new TextDecoder().decode(task.data)}!`;
}

// The driver does not wait for a handler, so other events come while this one works.
driver.on('launch', async (task) => {
  const id = task.task_id.value;
  await driver.update(id, 'TASK_RUNNING');
  try {
    void driver.update(id, 'TASK_FINISHED', { message: await greet(task) });
  } catch (error) {
    void driver.update(id, killed.signal.aborted ? 'TASK_KILLED' : 'TASK_FAILED', { message: String(error) });
  }
  // This waits until the agent has stored the last update.
  await driver.stop();
});

driver.on('kill', () => killed.abort());
driver.on('shutdown', () => {
  killed.abort();
  return driver.join();
});

await driver.start();
const { error } = await driver.join();
if (error) throw error;
