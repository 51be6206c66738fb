// The way to a cluster: finds the leader, follows redirects, and holds the credentials.
import { checkAgentTemplate } from '../mesos/agent-url.js';
import type { ConnectionOptions, CredentialSource } from '../mesos/connection.js';
import { type MasterAddress, parseMaster } from '../mesos/master-address.js';
import { followMasterFile } from '../system/master-file.js';
import { abortable } from '../util/async.js';
import { debug } from '../util/debug.js';
import { invalid, MesosError } from '../util/errors.js';
import { Identity } from './credentials.js';
import { type Encoding, ENCODINGS } from './encodings.js';
import { wasNeverSent } from './http/failures.js';
import { HttpClient, type HttpRequest } from './http/http-client.js';
import type { HttpResponse } from './http/response.js';
import { MasterList, type Opinion, PROBE_TIMEOUT_MS } from './master-list.js';
import { isRedirect, redirectTarget } from './redirects.js';
import { accepted, type Peer, refusal } from './refusals.js';
import type { ElectedMaster, LeaderWatch } from './zookeeper.js';

/** @internal */
export interface MesosRequest extends HttpRequest {
  path: string;
  headers: Record<string, string> & { accept: string };
  /** Whether it may go to another master when it is not known what the first one did with it. */
  repeatable?: boolean;
}

/** @internal */
export interface Answer {
  response: HttpResponse;
  peer: Peer;
}

function loginOf(address: MasterAddress): CredentialSource | undefined {
  const [, principal, secret = ''] = /^(.*?):(.*)$/s.exec((address.kind === 'list' && address.login) || '') ?? [];
  return principal ? { principal, secret } : undefined;
}

/** One failure speaks for the whole list. A master that answered says more than one that is down. */
function noneAnswered(failures: MesosError[]): MesosError {
  const telling = failures.find((error) => !wasNeverSent(error)) ?? (failures[0] as MesosError);
  if (failures.length === 1) return telling;
  const message = `None of ${failures.length} addresses reaches a leading master. ${telling.message}`;
  const code = failures.every((error) => error.code === 'protocol') ? 'protocol' : 'unreachable';
  return new MesosError(code, message, { cause: telling, status: telling.status });
}

/** Share one between a scheduler driver and operator and agent clients, so that they find the leader once. */
export class MasterConnection {
  /** @internal */ readonly http: HttpClient;
  /** @internal */ readonly encoding: Encoding;
  /** @internal */ readonly agentIdentity: Identity;
  private readonly agentHttp: HttpClient;
  private readonly identity: Identity;
  private readonly address: MasterAddress;
  /** Each with the master that it has subscribed to. */
  private readonly leaderListeners = new Map<(error: MesosError) => void, string>();
  private readonly unanswered = new Set<Peer>();
  private list: MasterList | undefined;
  private watch: Promise<LeaderWatch> | undefined;
  private current: string | undefined;
  private closed = false;

  constructor(private readonly options: ConnectionOptions) {
    const { contentType = 'protobuf' } = options;
    if (!Object.hasOwn(ENCODINGS, contentType)) throw invalid('The content type is protobuf or json.');
    if (options.agentUrl !== undefined) checkAgentTemplate(options.agentUrl);
    this.encoding = ENCODINGS[contentType];
    this.address = parseMaster(followMasterFile(options.master));
    this.identity = new Identity(options.credential ?? loginOf(this.address), options);
    this.agentIdentity = options.agentCredential ? new Identity(options.agentCredential, options) : this.identity;
    this.http = new HttpClient({ tls: options.tls, proxyEnv: process.env });
    this.agentHttp = options.agentTls
      ? new HttpClient({ tls: { ...options.tls, ...options.agentTls }, proxyEnv: process.env })
      : this.http;
  }

  /** The base URL of the master that last answered, such as `http://10.0.0.1:5050`. */
  get leader(): string | undefined {
    return this.current;
  }

  /** @internal For addresses that name no scheme: those from ZooKeeper. */
  get scheme(): 'http' | 'https' {
    const named = this.address.kind === 'list' ? this.address.endpoints[0]?.scheme : undefined;
    return named ?? (this.options.tls ? 'https' : 'http');
  }

  /** @internal */
  get agentScheme(): 'http' | 'https' {
    return this.options.agentScheme ?? (this.options.agentTls ? 'https' : this.scheme);
  }

  /** @internal */
  get agentTemplate(): string | undefined {
    return this.options.agentUrl;
  }

  /** Who the credential says that we are. */
  async principal(): Promise<string | undefined> {
    return this.identity.principal;
  }

  /** @internal The user name in a Basic Authorization header. */
  get basicUser(): string | undefined {
    const [, encoded = ''] = /^basic +(\S+)/i.exec(this.identity.headers['authorization'] ?? '') ?? [];
    return Buffer.from(encoded, 'base64').toString().split(':')[0] || undefined;
  }

  async close(): Promise<void> {
    this.closed = true;
    this.list?.close();
    await Promise.all([this.http.close(), this.agentHttp.close(), this.watch?.then((watch) => watch.close())]);
  }

  /** @internal Calls `listener` when another master has taken the lead from `url`. Returns the way to stop. */
  onLeaderChange(url: string, listener: (error: MesosError) => void): () => void {
    this.leaderListeners.set(listener, url);
    return () => this.leaderListeners.delete(listener);
  }

  /** @internal Sends a request to the leader. Resolves only with a success. */
  async request(request: MesosRequest): Promise<Answer> {
    const failures: MesosError[] = [];
    for await (const url of this.candidates(request.signal)) {
      try {
        return await this.send({ kind: 'master', url, identity: this.identity }, request);
      } catch (error) {
        if (!(error instanceof MesosError) || (error.code !== 'unreachable' && error.code !== 'protocol')) throw error;
        if (this.current === url) this.current = undefined;
        const notDone = wasNeverSent(error) || (error.status ?? 500) < 500 || error.status === 503;
        if (!notDone && !request.repeatable) throw error;
        failures.push(error);
      }
    }
    throw noneAnswered(failures);
  }

  /** @internal Sends a request to one server and wherever that redirects it. Resolves only with a success. */
  async send(first: Peer, request: MesosRequest): Promise<Answer> {
    if (this.closed) throw new MesosError('aborted', 'The connection is closed.');
    const http = first.kind === 'agent' ? this.agentHttp : this.http;
    const replayable = !request.body || request.body instanceof Uint8Array;
    for (let peer = first, redirects = 0, renewed = false; ;) {
      const { headers } = peer.identity;
      const url = new URL(peer.url + request.path);
      const asked = peer;
      if (peer.kind === 'master') this.unanswered.add(asked);
      const response = await http
        .request(url, { ...request, headers: { ...headers, ...request.headers } })
        .finally(() => this.unanswered.delete(asked));
      if (replayable && isRedirect(response.status)) {
        await response.text();
        peer = { ...peer, url: redirectTarget(peer.url, request.path, response.headers, redirects++) };
      } else if (replayable && response.status === 401 && !renewed) {
        const text = await response.text();
        renewed = peer.identity.renew(headers);
        if (!renewed) throw refusal(peer, { status: response.status, headers: response.headers, text });
      } else {
        if (peer.kind === 'master' && (response.status < 300 || response.status === 400)) this.current = peer.url;
        return { response: await accepted(peer, response, request.headers.accept), peer };
      }
    }
  }

  /** @internal The last leader, then whatever the address leads to. */
  async *candidates(signal?: AbortSignal): AsyncGenerator<string> {
    const last = this.current;
    if (last) yield last;
    const urls = await abortable(this.lookUp(), signal);
    if (this.address.kind === 'list' && urls.length > 1 && !this.closed) {
      this.list ??= new MasterList(urls, {
        ask: (url) => this.askWhoLeads(url),
        awaited: () => [...this.leaderListeners.values(), ...[...this.unanswered].map(({ url }) => url)],
        onReplaced: (url) => this.leave(url),
      });
    }
    for await (const url of this.list?.inTurn() ?? urls) if (url !== last) yield url;
  }

  /** Every master answers this, under any ACLs, by naming the leader. */
  private async askWhoLeads(url: string): Promise<Opinion> {
    const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
    try {
      const response = await this.http.request(new URL(`${url}/redirect`), { headers: this.identity.headers, signal });
      await response.text();
      const { location } = response.headers;
      return isRedirect(response.status) && location ? { leader: new URL(location, url).host } : {};
    } catch {
      return { silent: signal.aborted };
    }
  }

  private async lookUp(): Promise<string[]> {
    const { address } = this;
    if (address.kind === 'list') {
      return address.endpoints.map(
        ({ scheme = this.scheme, host, port, prefix }) => new URL(`${scheme}://${host}:${port}`).origin + prefix,
      );
    }
    if (address.kind === 'file' || this.closed) throw new MesosError('aborted', 'The connection is closed.');
    this.watch ??= import('./zookeeper.js').then(
      ({ LeaderWatch }) => new LeaderWatch(address, (elected) => this.leaderChanged(elected)),
    );
    return this.urlsOf(await (await this.watch).leader());
  }

  /** Certificates are made out to names, while an IP address needs no DNS. */
  private urlsOf({ hostname, ip, port }: ElectedMaster): string[] {
    const hosts = this.scheme === 'https' ? [hostname, ip] : [ip, hostname];
    const urls = hosts.flatMap((host) => (host ? [`${this.scheme}://${bracketed(host)}:${port}`] : []));
    const valid = [...new Set(urls)].filter((url) => URL.canParse(url));
    if (valid.length === 0) throw new MesosError('protocol', 'ZooKeeper names a leader with a malformed address.');
    return valid;
  }

  private leaderChanged(elected: ElectedMaster): void {
    const urls = this.urlsOf(elected);
    debug?.(`ZooKeeper names the leader ${urls[0]}`);
    for (const url of new Set([this.current, ...this.leaderListeners.values()]))
      if (url && !urls.includes(url)) this.leave(url);
  }

  /** Ends every wait for a former leader, which may never answer. */
  private leave(url: string): void {
    const error = new MesosError('unreachable', `${url} no longer leads.`);
    debug?.(error.message);
    if (this.current === url) this.current = undefined;
    this.http.abandon(url, error);
    for (const [listener, subscribedTo] of this.leaderListeners) if (subscribedTo === url) listener(error);
  }
}

/** @internal */
export const bracketed = (host: string): string => (/^[\da-f.]*:[\da-f:.]*$/i.test(host) ? `[${host}]` : host);

/** @internal A client's hold on a connection, which it closes only if it made it. */
export function borrow(given: ConnectionOptions | MasterConnection): [MasterConnection, release: () => Promise<void>] {
  if (given instanceof MasterConnection) return [given, async () => {}];
  const made = new MasterConnection(given);
  return [made, () => made.close()];
}
