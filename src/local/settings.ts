// What can be set about a cluster, checked and with its defaults.
import type { DomainInfo, Resource } from '../generated/types.js';
import { parseResources } from '../mesos/resource-text.js';
import { invalid } from '../util/errors.js';
import { upgradeResource } from './resource-forms.js';

export interface LocalClusterOptions {
  /** How many agents: 3 by default. Their hostnames are a1, a2, …, and their `rack` is r1, r2, r3, r1, …. */
  agents?: number;
  /** The master's port on 127.0.0.1. By default, a free one. */
  port?: number;
  /** Whether a credential is asked for, as it is by default. `connection` holds it. */
  auth?: boolean;
  /** Leaves `node` off the PATH of executors and tasks, as on most real agents. */
  bare?: boolean;
  /** Where sandboxes go. By default, a temporary folder that `close` removes. */
  folder?: string;
  /** What each agent has: `cpus:4;mem:4096;disk:10240;ports:[31000-32000]` by default. */
  resources?: string;
  /** What each agent also offers as revocable, such as `cpus:2`. `preempt` takes it back. */
  revocable?: string;
  /** The time between heartbeats: 15 s by default. */
  heartbeatMs?: number;
  /** The time between rounds of offers: 1 s by default. */
  allocationMs?: number;
  /** Closes the cluster. */
  signal?: AbortSignal;
  /** @internal What sets single agents apart, by hostname. The master is in the region `home`. */
  unlike?: Record<string, { resources?: string; region?: string }>;
  /** @internal The time before an unacknowledged update is first sent again. */
  resendMs?: number;
  /** @internal How long a restarted agent waits for its executors. */
  executorReturnMs?: number;
  /** @internal How long a new master waits for the agents of the one before it. */
  agentReturnMs?: number;
  /** @internal With false the operator API answers 401 to all, while the scheduler API and /state stay open. */
  operatorApi?: boolean;
  /** @internal By default, a random one. */
  credential?: Credential;
  /** @internal The frameworks of these masters ended with an earlier cluster, and count as removed. */
  formerMasterIds?: readonly string[];
}

/** @internal */
export interface Credential {
  principal: string;
  secret: string;
}

/** @internal */
export interface Settings {
  agents: number;
  port: number;
  bare: boolean;
  resources: Resource[];
  revocable: Resource[];
  unlike: Map<string, { resources: Resource[] | undefined; domain: DomainInfo | undefined }>;
  /** The master has one only if an agent has. */
  domain: DomainInfo | undefined;
  heartbeatMs: number;
  allocationMs: number;
  resendMs: number;
  executorReturnMs: number;
  agentReturnMs: number;
  operatorApi: boolean;
  formerMasterIds: readonly string[];
}

const DEFAULT_RESOURCES = 'cpus:4;mem:4096;disk:10240;ports:[31000-32000]';
const MAX_AGENTS = 200;
const DAY_MS = 86_400_000;

function whole(what: string, value: number, least: number, most: number): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw invalid(`${what} must be a whole number from ${least} to ${most}, not ${value}.`);
}

const domainIn = (name: string): DomainInfo => ({ fault_domain: { region: { name }, zone: { name: `${name}-1` } } });

const readResources = (text: string): Resource[] => parseResources(text).map(upgradeResource);

/** @internal */
export function readSettings(options: LocalClusterOptions): Settings {
  const unlike = Object.entries(options.unlike ?? {});
  return {
    agents: whole('The number of agents', options.agents ?? 3, 0, MAX_AGENTS),
    port: whole('The port', options.port ?? 0, 0, 65_535),
    bare: options.bare ?? false,
    resources: readResources(options.resources ?? DEFAULT_RESOURCES),
    revocable: parseResources(options.revocable ?? '').map((resource) => ({ ...resource, revocable: {} })),
    unlike: new Map(
      unlike.map(([hostname, { resources, region }]) => [
        hostname,
        { resources: resources ? readResources(resources) : undefined, domain: region ? domainIn(region) : undefined },
      ]),
    ),
    domain: unlike.some(([, { region }]) => region) ? domainIn('home') : undefined,
    heartbeatMs: whole('heartbeatMs', options.heartbeatMs ?? 15_000, 1, DAY_MS),
    allocationMs: whole('allocationMs', options.allocationMs ?? 1000, 1, DAY_MS),
    resendMs: options.resendMs ?? 10_000,
    executorReturnMs: options.executorReturnMs ?? 2000,
    agentReturnMs: options.agentReturnMs ?? 600_000,
    operatorApi: options.operatorApi ?? true,
    formerMasterIds: options.formerMasterIds ?? [],
  };
}
