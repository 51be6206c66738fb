// What a master and an agent both tell about themselves.
import type { Flag, Metric, VersionInfo } from '../../generated/types.js';
import { MESOS_VERSION } from '../messages.js';
import { replyEmpty, replyJson } from './calls.js';
import type { Exchange } from './server.js';

export const VERSION_INFO: VersionInfo = { version: MESOS_VERSION, build_user: 'mesos-ts' };

export interface About {
  flags(): Record<string, string>;
  metrics(): Record<string, number>;
}

interface CommonResponse {
  get_health?: { healthy: boolean };
  get_version?: { version_info: VersionInfo };
  get_flags?: { flags: Flag[] };
  get_metrics?: { metrics: Metric[] };
  get_logging_level?: { level: number };
}

const named = <T>(values: Record<string, T>): { name: string; value: T }[] =>
  Object.entries(values).map(([name, value]) => ({ name, value }));

export function answerAbout(type: string | undefined, about: About): CommonResponse | undefined {
  switch (type) {
    case 'GET_HEALTH':
      return { get_health: { healthy: true } };
    case 'GET_VERSION':
      return { get_version: { version_info: VERSION_INFO } };
    case 'GET_FLAGS':
      return { get_flags: { flags: named(about.flags()) } };
    case 'GET_METRICS':
      return { get_metrics: { metrics: named(about.metrics()) } };
    case 'GET_LOGGING_LEVEL':
      return { get_logging_level: { level: 0 } };
    default:
      return undefined;
  }
}

/** Answers the two paths that need neither a credential nor a leader. Returns whether it was one of them. */
export function serveOpenPath(exchange: Exchange, path: string): boolean {
  if (path === '/health') replyEmpty(exchange, 200);
  else if (path === '/version') replyJson(exchange, VERSION_INFO);
  else return false;
  return true;
}
