// Holds its task's share of the integers. For each list of centres, it answers with the sum and count nearest to each.
import { channelToScheduler, ExecutorDriver, toTypedArray } from 'mesos-ts';

const driver = new ExecutorDriver();
let numbers: Int32Array = new Int32Array();

driver.on('launch', ({ task_id, data = new Uint8Array() }) => {
  numbers = toTypedArray(Int32Array, data);
  return driver.update(task_id.value, 'TASK_RUNNING');
});

const channel = channelToScheduler(driver, {
  async onMessage({ id, data }) {
    const centres = toTypedArray(Int32Array, data);
    const totals = new Float64Array(centres.length * 2);
    for (const number of numbers) {
      const distances = Array.from(centres, (centre) => Math.abs(centre - number));
      const nearest = distances.indexOf(Math.min(...distances));
      const [sum = 0, count = 0] = totals.subarray(nearest * 2);
      totals.set([sum + number, count + 1], nearest * 2);
    }
    await channel.send(totals, { inReplyTo: id });
  },
});

await driver.start();
const { error } = await driver.join();
if (error) throw error;
