// Compiled against the installed package. Each expected error shows that a type is not `any`.
import {
  decodeJob,
  encodeJob,
  MesosError,
  OperatorClient,
  SchedulerDriver,
  ExecutorDriver,
  type JobSpec,
  type Offer,
  type scheduler,
  type TaskState,
} from 'mesos-ts';

const job: JobSpec = decodeJob(encodeJob({ id: 'a', cmd: 'true', instances: 1, cpus: 1, mem: 32 }));
const driver = new SchedulerDriver(
  { master: 'master.test' },
  { framework: { name: job.id }, signal: AbortSignal.abort() },
);
driver.on('offers', (offers: Offer[]) => driver.decline(offers.map(({ id }) => id.value)));
driver.on('error', (error: MesosError) => error.code === 'refused');
await driver.call({ type: 'REVIVE' } satisfies scheduler.Call);

for await (const event of new OperatorClient({ master: 'master.test' }).subscribe()) {
  if (event.task_updated) event.task_updated.state satisfies TaskState;
}

// @ts-expect-error There is no such event.
driver.on('offer', () => {});
// @ts-expect-error There is no such state.
await new ExecutorDriver().update('a', 'TASK_DONE');
// @ts-expect-error A job needs its resources.
encodeJob({ id: 'a' });
