// The built-in executor. It runs one task, whose stdin and stdout become framework messages, and ends with it.
import { rmSync } from 'node:fs';
import { ExecutorDriver } from '../client/executor/driver.js';
import type { TaskInfo } from '../generated/types.js';
import { VERSION } from '../system/build.js';
import { messageOf } from '../util/errors.js';
import { log } from './log.js';
import { removeRuntime, SCRATCH } from './sandbox.js';
import { Task } from './task.js';

const SIGNAL_GRACE_MS = 5000;

async function serve(driver: ExecutorDriver): Promise<number> {
  let task: Task | undefined;
  let reportsKilling = false;
  let lastFailure = '';

  const refuse = ({ task_id }: TaskInfo): Promise<void> =>
    driver.update(task_id.value, 'TASK_FAILED', {
      reason: 'REASON_TASK_INVALID',
      message: 'The built-in executor runs one task. Give each task an executor id of its own.',
    });

  driver
    .on('registered', ({ framework_info, agent_info }) => {
      log(`Subscribed to ${agent_info.hostname}.`);
      reportsKilling = framework_info.capabilities?.some(({ type }) => type === 'TASK_KILLING_STATE') ?? false;
    })
    .on('disconnected', (error) => log(`Lost the agent. ${error.message}`))
    .on('retrying', ({ message }, attempts) => {
      // Attempts come several times a second, for up to a quarter of an hour.
      const isNews = message !== lastFailure || Number.isInteger(Math.log2(attempts));
      if (isNews) log(`Attempt ${attempts} to subscribe to the agent failed. ${(lastFailure = message)}`);
    })
    .on('reregistered', () => log('The agent is back.'))
    .on('launch', async (info) => {
      if (task) return refuse(info);
      task = new Task(driver, info, reportsKilling);
      await task.done;
      await driver.stop();
    })
    .on('launchGroup', async (tasks) => {
      await Promise.all(tasks.map(refuse));
      if (!task) await driver.stop();
    })
    .on('kill', (taskId, { graceMs }) => taskId === task?.id && task.kill(graceMs))
    .on('frameworkMessage', (data) => task?.receive(data))
    .on('shutdown', ({ graceMs }) => task?.shutDown(graceMs));

  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) {
    process.on(signal, () => void (task?.shutDown(SIGNAL_GRACE_MS) ?? driver.stop()));
  }

  log(`mesos-ts ${VERSION} on Node ${process.version} is subscribing to its agent.`);
  try {
    removeRuntime();
  } catch (error) {
    log(`The Node.js that came with the task stays in the sandbox. ${messageOf(error)}`);
  }
  await driver.start();
  const { error } = await driver.join();
  if (error) log(error.message);
  await task?.shutDown(0);
  rmSync(SCRATCH, { recursive: true, force: true, maxRetries: 3 });
  return error ? 1 : 0;
}

async function main(): Promise<never> {
  try {
    const driver = new ExecutorDriver();
    process.on('uncaughtException', (error) => void driver.abort(error));
    process.exit(await serve(driver));
  } catch (error) {
    log(messageOf(error));
    // With no task, stderr is the only place where the operator will look.
    console.error(`mesos-ts executor: ${messageOf(error)}`);
    process.exit(1);
  }
}

void main();
