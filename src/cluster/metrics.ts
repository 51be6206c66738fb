import type { OperatorClient } from '../client/operator-client.js';
import { isRecord } from '../mesos/json.js';

export type Metrics = ReadonlyMap<string, number>;

/** The endpoint answers two requests a second for all of a master's clients, so it is only the second choice. */
export async function readMetrics(operator: OperatorClient, signal: AbortSignal): Promise<Metrics | undefined> {
  const reply = await operator.call({ type: 'GET_METRICS', get_metrics: {} }, { signal }).catch(() => undefined);
  const listed = reply?.get_metrics?.metrics;
  if (listed) return new Map(listed.map(({ name, value }) => [name, value ?? NaN]));
  const snapshot = await operator.getJson('/metrics/snapshot', { signal }).catch(() => undefined);
  return isRecord(snapshot)
    ? new Map(Object.entries(snapshot).map(([name, value]) => [name, Number(value)]))
    : undefined;
}
