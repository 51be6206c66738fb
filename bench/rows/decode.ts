// Reading a scheduler's stream, against mesos-go.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { alternate, atMost, compared, number, type Other } from '../figures.js';
import type { Row } from '../plan.js';
import { bundled, NEEDS_PEER, peer, run } from '../processes.js';
import { Scene } from '../scene.js';

export const decode: Row = (plan) =>
  Scene.with(plan, async (scene) => {
    const path = join(scene.home, 'stream');
    await scene.order('record', path, plan.tasks);
    const checksums = new Set<number>();
    const side = (command: string[]) => async (): Promise<number> => {
      const { ms, checksum } = JSON.parse(await run([...command, path])) as { ms: number; checksum: number };
      assert.equal(checksums.add(checksum).size, 1, 'The two sides read different things.');
      return ms;
    };
    const go = await peer();
    const node = await bundled('programs/decode', plan.build.folder);
    const { lean, whole, theirs } = await alternate(plan.runs * plan.scaled(2), {
      lean: side([...node, 'lean']),
      whole: side([...node, 'whole']),
      theirs: go === undefined ? undefined : side([go, 'decode']),
    });
    const other: Other = ['mesos-go', theirs, NEEDS_PEER];
    const what = `Decoding ${number(plan.agents)} offers and ${number(plan.tasks * 3)} updates`;
    return [
      compared(what, lean, 'ms', other, atMost(1, '×')),
      compared('The same with every field, as the library does', whole, 'ms', other),
    ];
  });
