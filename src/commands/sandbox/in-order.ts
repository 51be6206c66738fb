// Reads several logs at once, and prints them one after another.
import { deferred } from '../../util/async.js';

const AT_ONCE = 8;
/** A log whose turn has not come waits once it has this much to print. */
const MOST_HELD = 256 * 1024;

type Write = (data: Buffer | string) => Promise<void>;

export async function inOrder<Item>(
  items: Item[],
  print: (item: Item, write: Write) => Promise<void>,
  write: Write,
): Promise<void> {
  const waiting = items.values();
  let lastDone = Promise.resolve();
  const work = async (): Promise<void> => {
    for (const item of waiting) {
      const [before, done] = [lastDone, deferred()];
      lastDone = done.promise;
      const held: (Buffer | string)[] = [];
      let [length, hasTurn] = [0, false];
      void before.then(() => (hasTurn = true));
      const flush = async (): Promise<void> => {
        await before;
        for (const data of held.splice(0)) await write(data);
      };
      await print(item, async (data) => {
        held.push(data);
        if (hasTurn || (length += data.length) > MOST_HELD) await flush();
      });
      await flush();
      done.resolve();
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
}
