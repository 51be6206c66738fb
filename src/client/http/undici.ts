// The two parts of undici that we use. Its index also loads fetch, WebSocket and caches, which takes four times as long.
import type * as undici from 'undici';
// @ts-expect-error undici ships types for its index only.
import agentClass from 'undici/lib/dispatcher/agent.js';
// @ts-expect-error As above.
import clientClass from 'undici/lib/dispatcher/client.js';

export const Agent = agentClass as typeof undici.Agent;
export type Agent = undici.Agent;

export const Client = clientClass as typeof undici.Client;
export type Client = undici.Client;
