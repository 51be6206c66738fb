// The two parts of undici that we use. Its index would add 35 ms and 8 MB to every start, for fetch, WebSocket and
// caches, and would set the process's global dispatcher. These paths are not public, so package.json names one exact
// version, and every bundle contains it, the library's too.
import type * as undici from 'undici';
// @ts-expect-error undici ships types for its index only.
import agentClass from 'undici/lib/dispatcher/agent.js';
// @ts-expect-error As above.
import clientClass from 'undici/lib/dispatcher/client.js';

export const Agent = agentClass as typeof undici.Agent;
export type Agent = undici.Agent;

export const Client = clientClass as typeof undici.Client;
export type Client = undici.Client;
