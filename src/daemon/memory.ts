// Keeps the daemon's memory near what it really holds. Left alone, V8 keeps the room of its busiest moment.
import { setFlagsFromString } from 'node:v8';

const LOOK_MS = 2000;
const QUIET_CPU_SHARE = 0.05;
/** Less than this is not worth a pause. */
const GROWTH_BYTES = 64 * 2 ** 20;

/** Of the ways to ask for a collection, only this one moves what lives together and returns the rest. */
async function compactHeap(): Promise<void> {
  const { Session } = await import('node:inspector/promises');
  const session = new Session();
  session.connect();
  await session.post('HeapProfiler.collectGarbage').finally(() => session.disconnect());
}

export function keepMemorySmall(): void {
  // With much memory in the machine, the default is 300.
  setFlagsFromString('--heap-growing-percent=30');

  let settled = process.memoryUsage.rss();
  let used = process.cpuUsage();
  async function compactAfterBurst(): Promise<void> {
    const { user, system } = process.cpuUsage(used);
    used = process.cpuUsage();
    const quiet = (user + system) / 1000 < LOOK_MS * QUIET_CPU_SHARE;
    if (!quiet || process.memoryUsage.rss() < settled + GROWTH_BYTES) return;
    // Node can be built without its inspector.
    await compactHeap().catch(() => {});
    settled = process.memoryUsage.rss();
  }
  setInterval(() => void compactAfterBurst(), LOOK_MS).unref();
}
