// The rows that are measured against mesos-go, and a large message.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { waitFor } from '../../test/support/wait.js';
import { alternate, atLeast, atMost, compared, figure, number } from '../figures.js';
import { measure } from '../message.js';
import { bundled, NO_PEER, peer, run } from '../processes.js';
import { Scene } from '../scene.js';

const againstPeer = (what, ours, theirs, unit, target) =>
  theirs
    ? compared(what, ours, unit, ['mesos-go', theirs], target)
    : { ...figure(what, ours, unit), against: NO_PEER, target: target?.text ?? 'none', verdict: 'skipped' };

export function decode({ agents, tasks, starts }) {
  return Scene.with({ agents }, async (scene) => {
    const path = join(scene.home, 'stream');
    await scene.order('record', { path, tasks });
    const checksums = new Set();
    const side = (command) => async () => {
      const { ms, checksum } = JSON.parse(await run([...command, path]));
      assert.equal(checksums.add(checksum).size, 1, 'The two sides read different things.');
      return ms;
    };
    const go = await peer();
    const node = [process.execPath, await bundled('decode')];
    const sides = [side([...node, 'decodeLean']), side([...node, 'decode']), go && side([go, 'decode'])];
    const [ours, whole, theirs] = await alternate(Math.ceil(starts / 5), sides);
    const what = `Decoding ${number(agents)} offers and ${number(tasks * 3)} updates`;
    return [
      againstPeer(what, ours, theirs, 'ms', atMost(1, '×')),
      againstPeer('The same with every field, as the library does', whole, theirs, 'ms'),
    ];
  });
}

export async function updates({ agents, tasks, runs }) {
  const go = await peer();
  const flood = (prepare) => () =>
    Scene.with({ agents }, async (scene) => {
      await prepare(scene);
      return scene.order('flood', { states: ['TASK_RUNNING', 'TASK_FINISHED'] });
    });
  async function daemon(scene) {
    await scene.start();
    await scene.place(tasks);
    await scene.advance('STARTING');
    await scene.status();
  }
  async function mesosGo(scene) {
    const child = spawn(go, ['acknowledge', scene.url], { stdio: ['ignore', 'ignore', 'inherit'] });
    scene.cleanUps.push(() => child.kill());
    await waitFor('the peer to subscribe', () => scene.order('subscriptions'));
    await scene.order('addTasks', { tasks });
  }
  const sides = await alternate(runs, [flood(daemon), go && flood(mesosGo)]);
  const rates = sides.map((side) => side?.map(({ perSecond }) => perSecond));
  const [ours, theirs] = sides.map((side) => side?.map(({ generatorShare }) => generatorShare * 100));
  const busy = "The load generator's use of a core meanwhile";
  return [
    againstPeer('Updates stored and acknowledged', ...rates, 'a second', atLeast(2, '×')),
    theirs ? compared(busy, ours, '%', ['mesos-go', theirs]) : figure(busy, ours, '%'),
  ];
}

export async function message({ megabytes, runs }) {
  const [samples] = await alternate(runs, [() => measure({ megabytes })]);
  const line = (what, field, unit) =>
    figure(
      what,
      samples.map((sample) => sample[field]),
      unit,
    );
  return [
    line(`A message of ${megabytes} MiB, to a file in the sandbox`, 'seconds', 's'),
    line("The daemon's growth meanwhile", 'daemonGrowthMegabytes', 'MiB'),
  ];
}
