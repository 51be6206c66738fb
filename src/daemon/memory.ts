// Keeps the daemon's memory near what it really holds. Left alone, V8 keeps the room of its busiest moment.
import { getHeapStatistics, setFlagsFromString } from 'node:v8';

const LOOK_MS = 2000;
const QUIET_CPU_SHARE = 0.05;
/** Less than this is not worth a pause. */
const WORTHWHILE_BYTES = 64 * 2 ** 20;
/** After this much work, what lived at the last compaction may be garbage too, which no size shows. */
const LONG_BURST_MS = 5000;

/** Of the ways to ask for a collection, only this one moves what lives together and returns the rest. */
async function compactHeap(): Promise<void> {
  const { Session } = await import('node:inspector/promises');
  const session = new Session();
  session.connect();
  await session.post('HeapProfiler.collectGarbage').finally(() => session.disconnect());
}

function weighHeap(): { used: number; spare: number } {
  const { used_heap_size: used, total_heap_size: total } = getHeapStatistics();
  return { used, spare: total - used };
}

export function keepMemorySmall(): void {
  // With much memory in the machine, the default is 300.
  setFlagsFromString('--heap-growing-percent=30');

  let settled = weighHeap();
  let used = process.cpuUsage();
  let burstMs = 0;
  async function compactAfterBurst(): Promise<void> {
    const { user, system } = process.cpuUsage(used);
    used = process.cpuUsage();
    const busyMs = (user + system) / 1000;
    if (busyMs >= LOOK_MS * QUIET_CPU_SHARE) {
      burstMs += busyMs;
      return;
    }
    const wasLong = burstMs >= LONG_BURST_MS;
    burstMs = 0;
    const heap = weighHeap();
    // What it has grown by may be garbage. What it has shrunk by has become spare room.
    const gain = Math.max(0, heap.used - settled.used) + heap.spare - settled.spare;
    if (gain < WORTHWHILE_BYTES && !wasLong) return;
    // Node can be built without its inspector.
    await compactHeap().catch(() => {});
    settled = weighHeap();
    used = process.cpuUsage();
  }
  setInterval(() => void compactAfterBurst(), LOOK_MS).unref();
}
