// An agent's operator API: files, containers and usage.
import { isIP } from 'node:net';
import { agent_Call, agent_ProcessIO, agent_Response } from '../generated/codecs.js';
import type { agent } from '../generated/types.js';
import { fillAgentTemplate } from '../mesos/agent-url.js';
import type { ConnectionOptions } from '../mesos/connection.js';
import { debug, outline } from '../util/debug.js';
import { invalid } from '../util/errors.js';
import { quote } from '../util/text.js';
import { type Answer, borrow, bracketed, type MasterConnection, type MesosRequest } from './connection.js';
import { ENCODINGS } from './encodings.js';
import { frameRecord } from './recordio.js';
import { type CallOptions, readJson, readReply } from './replies.js';
import { encoded } from './subscription.js';

const RECORDIO = 'application/recordio';

/**
 * An agent's base URL, from its pid, such as `slave(1)@10.0.0.5:5051`. Over TLS its hostname is used, if given.
 * If the connection has an `agentUrl`, that is filled in, and its `{id}` needs `id`.
 */
export function agentUrl(connection: MasterConnection, pid: string, hostname?: string, id?: string): string {
  const [, ip = '', port] = /@(.+):(\d+)$/.exec(pid) ?? [];
  if (connection.agentTemplate !== undefined && port !== undefined) {
    const address = ip === '0.0.0.0' && hostname ? hostname : ip.replace(/^\[|\]$/g, '');
    return fillAgentTemplate(connection.agentTemplate, { id, hostname: hostname || address, ip: address, port });
  }
  const named = hostname && !isIP(hostname) && (connection.agentScheme === 'https' || ip === '0.0.0.0');
  const host = bracketed(named ? hostname : ip);
  const url = `${connection.agentScheme}://${host}:${port}`;
  if (!/^[\w.:[\]-]+$/.test(host) || !URL.canParse(url)) throw invalid(`${quote(pid)} is not an agent's pid.`);
  return url;
}

export class AgentClient {
  private readonly connection: MasterConnection;
  private readonly release: () => Promise<void>;

  constructor(
    connection: ConnectionOptions | MasterConnection,
    /** Such as `http://10.0.0.5:5051`. */
    readonly url: string,
  ) {
    if (!/^https?:\/\//.test(url) || !URL.canParse(url)) throw invalid(`${quote(url)} is not an agent's URL.`);
    [this.connection, this.release] = borrow(connection);
  }

  /** Resolves with nothing for a call that has no answer. A missing file or container rejects with `not_found`. */
  async call(call: agent.Call, { signal }: CallOptions = {}): Promise<agent.Response | undefined> {
    const replyTimeoutMs = /^(WAIT|LAUNCH)_/.test(call.type ?? '') ? 0 : undefined;
    const answer = await this.send({ ...encoded(this.connection, agent_Call, call), signal, replyTimeoutMs });
    return readReply(answer, (bytes) => this.connection.encoding.decode(agent_Response, bytes), call);
  }

  /**
   * For `LAUNCH_NESTED_CONTAINER_SESSION` and `ATTACH_CONTAINER_OUTPUT`: resolves once the agent has agreed,
   * with the container's output. Leaving the loop hangs up, which ends a session's container.
   */
  async output(call: agent.Call, { signal }: CallOptions = {}): Promise<AsyncIterable<agent.ProcessIO>> {
    const { encoding } = this.connection;
    const { headers, ...request } = encoded(this.connection, agent_Call, call);
    const streaming = { ...headers, accept: RECORDIO, 'message-accept': encoding.mediaType };
    const { response } = await this.send({ ...request, headers: streaming, signal });
    return (async function* () {
      for await (const records of response.records()) {
        for (const record of records) {
          const event = encoding.decode(agent_ProcessIO, record);
          debug?.(`event from the agent, ${record.length} bytes: ${outline(event)}`);
          yield event;
        }
      }
    })();
  }

  /** Streams `ATTACH_CONTAINER_INPUT` calls, of which the first names the container. Resolves when the agent has them all. */
  async input(calls: AsyncIterable<agent.Call>, { signal }: CallOptions = {}): Promise<void> {
    const { encoding } = this.connection;
    const { mediaType } = encoding;
    async function* body(): AsyncGenerator<Buffer> {
      for await (const call of calls) yield frameRecord(encoding.encode(agent_Call, call));
    }
    const headers = { 'content-type': RECORDIO, 'message-content-type': mediaType, accept: mediaType };
    const { response } = await this.send({ headers, body: body(), signal, replyTimeoutMs: 0 });
    await response.text();
  }

  /** @internal One of the older endpoints. */
  async getJson(path: string, { signal }: CallOptions = {}): Promise<unknown> {
    return readJson(await this.send({ headers: { accept: ENCODINGS.json.mediaType }, signal }, path), path);
  }

  close(): Promise<void> {
    return this.release();
  }

  private send(request: Omit<MesosRequest, 'path'>, path = '/api/v1'): Promise<Answer> {
    const peer = { kind: 'agent', url: this.url.replace(/\/+$/, ''), identity: this.connection.agentIdentity } as const;
    return this.connection.send(peer, { ...request, path });
  }
}
