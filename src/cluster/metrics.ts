// The master's metrics. No ACL filters them, so they also tell of what its lists leave out.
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

export const frameworksCounted = (metrics: Metrics): number =>
  (metrics.get('master/frameworks_connected') ?? 0) + (metrics.get('master/frameworks_disconnected') ?? 0);

export const rolesWithQuota = (metrics: Metrics): string[] =>
  [...metrics.keys()].flatMap(
    (name) => /^allocator\/mesos\/quota\/roles\/(.+)\/resources\/[^/]+\/(?:limit|guarantee)$/.exec(name)?.[1] ?? [],
  );

export function suppressedRoles(metrics: Metrics, frameworkId: string): string[] | undefined {
  const [start, end] = [`/${frameworkId}/roles/`, '/suppressed'];
  const gauges = [...metrics].filter(([name]) => name.endsWith(end) && name.includes(start));
  if (gauges.length === 0) return undefined;
  return gauges.flatMap(([name, value]) =>
    value === 1 ? name.slice(name.indexOf(start) + start.length, -end.length) : [],
  );
}
