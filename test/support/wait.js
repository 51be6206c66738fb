import { setTimeout as sleep } from 'node:timers/promises';

/** Polls until `condition` gives something truthy, and returns that. A throw counts as "not yet". */
export async function waitFor(what, condition, { timeout = 60_000, interval = 25 } = {}) {
  const deadline = Date.now() + timeout;
  for (let cause; ; await sleep(interval)) {
    try {
      const result = await condition();
      if (result) return result;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${what}`, { cause });
  }
}

export function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
