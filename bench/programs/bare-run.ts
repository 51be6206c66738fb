// The yardstick for `run`: the least that a script on the library's driver does to run `true` on the given master.
import { cutResources, isFinalState, parseResources, SchedulerDriver } from '../../src/index.js';

const [master = '', file = ''] = process.argv.slice(2);
const driver = new SchedulerDriver({ master, credential: { file } }, { framework: { name: 'bare' } });
const demand = { resources: parseResources('cpus:0.1;mem:64') };
let launched = false;

driver.on('offers', async ([offer]) => {
  const cut = cutResources(offer?.resources ?? [], demand);
  if (!offer || !cut.fits || launched) return;
  launched = true;
  const { id, agent_id } = offer;
  const command = { shell: false, value: 'true', arguments: ['true'] };
  await driver.launch(
    [id.value],
    [{ name: 'true', task_id: { value: 'true' }, agent_id, resources: cut.taken, command }],
  );
});

driver.on('statusUpdate', ({ state }) => {
  if (!isFinalState(state)) return;
  process.exitCode = state === 'TASK_FINISHED' ? 0 : 1;
  void driver.stop();
});

await driver.start();
await driver.join();
