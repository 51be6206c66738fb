// Which Mesos has what. docs/versions.md has the same table in words.
import type { agent } from '../generated/types.js';
import { MesosError } from '../util/errors.js';

/** Older ones send no heartbeats on the operator stream, and lack the calls that kill a container or write an agent off. */
export const OLDEST_MESOS = '1.5';

type Api = 'scheduler' | 'operator' | 'agent';

export interface Feature {
  /** As a user would name it. */
  name: string;
  /** The first Mesos that has it. Without one, only Clusterd has it, and no version number tells. */
  since?: string;
  calls: { [Name in Api]?: string[] };
}

export const FEATURES = {
  operations: {
    name: 'the calls on the status of operations',
    since: '1.6',
    calls: {
      scheduler: ['ACKNOWLEDGE_OPERATION_STATUS', 'RECONCILE_OPERATIONS'],
      operator: ['GET_OPERATIONS'],
      agent: ['GET_OPERATIONS'],
    },
  },
  volumeSize: {
    name: 'GROW_VOLUME and SHRINK_VOLUME',
    since: '1.6',
    calls: { operator: ['GROW_VOLUME', 'SHRINK_VOLUME'] },
  },
  providerGone: {
    name: 'MARK_RESOURCE_PROVIDER_GONE',
    since: '1.8',
    calls: { agent: ['MARK_RESOURCE_PROVIDER_GONE'] },
  },
  drain: { name: 'agent drain', since: '1.9', calls: { operator: ['DRAIN_AGENT'] } },
  deactivate: { name: 'agent deactivate', since: '1.9', calls: { operator: ['DEACTIVATE_AGENT'] } },
  reactivate: { name: 'agent reactivate', since: '1.9', calls: { operator: ['REACTIVATE_AGENT'] } },
  updateFramework: {
    name: 'start --update of roles or the failover timeout',
    since: '1.9',
    calls: { scheduler: ['UPDATE_FRAMEWORK'] },
  },
  quota: { name: 'UPDATE_QUOTA', since: '1.9', calls: { operator: ['UPDATE_QUOTA'] } },
  resize: { name: 'resize', calls: { agent: ['UPDATE_CONTAINER_MEMORY_LIMIT'] } },
  readLog: { name: 'READ_LOG', calls: { operator: ['READ_LOG'], agent: ['READ_LOG'] } },
} satisfies Record<string, Feature>;

const ALL: Feature[] = Object.values(FEATURES);

/** A version that is missing, or is not a number, counts as new enough. The cluster then has the last word. */
export const isOlder = (version: string | undefined, than: string | undefined): boolean =>
  version !== undefined &&
  than !== undefined &&
  /^\d/.test(version) &&
  version.localeCompare(than, 'en', { numeric: true }) < 0;

export const featuresNewerThan = (version: string | undefined): Feature[] =>
  ALL.filter(({ since }) => isOlder(version, since));

export const featureOfCall = (api: Api, type: string): Feature | undefined =>
  ALL.find(({ calls }) => calls[api]?.includes(type));

export const needOf = ({ since }: Feature): string => (since ? `Mesos ${since} or later` : 'Clusterd');

export const tooOldNotice = (version: string | undefined): string | undefined =>
  isOlder(version, OLDEST_MESOS)
    ? `The master runs Mesos ${version}, and the oldest that mesos-ts works with is ${OLDEST_MESOS}. Upgrade the cluster.`
    : undefined;

/** Mesos drops a type that it does not know, and then misses it. Older ones fail to parse it in JSON. */
export const isUnknownCall = (error: unknown): boolean =>
  error instanceof MesosError &&
  error.status === 400 &&
  /Expecting 'type' to be present|Failed to find enum/.test(error.message);

/** Sends the call with no container and no limit. Every agent refuses that, but only one that knows it misses them. */
export async function knowsResize(send: (call: agent.Call) => Promise<unknown>): Promise<boolean> {
  try {
    await send({ type: 'UPDATE_CONTAINER_MEMORY_LIMIT' });
  } catch (error) {
    if (!(error instanceof MesosError) || error.status !== 400) throw error;
    return !isUnknownCall(error);
  }
  return true;
}
