// Opens sockets (TCP, Unix, TLS, or a tunnel through a proxy), and can close them all at once.
import { connect, type Socket } from 'node:net';
import type { TlsOptions } from '../../mesos/connection.js';
import { MesosError } from '../../util/errors.js';
import { cannotReach } from './failures.js';
import { bareHost, portOf, proxyFor, proxyHeaders } from './proxy.js';

const CONNECT_TIMEOUT_MS = 5000;
const KEEP_ALIVE_MS = 30_000;

export interface DialOptions {
  tls?: TlsOptions;
  /** Every request goes to this Unix socket, whatever host its URL names. */
  socketPath?: string;
  /** Where to read `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY`. Without it, no proxy is used. */
  proxyEnv?: NodeJS.ProcessEnv;
}

/** What to put in a request's first line and headers. */
export interface Route {
  path: string;
  headers: Record<string, string>;
}

export type Dialed = (...result: [null, Socket] | [Error, null]) => void;

/** Waits for the socket's next `event`, and gives its argument. */
function next<T>(socket: Socket, event: string): Promise<T> {
  return new Promise((resolve, reject) => {
    const fail = (code: string): void => reject(Object.assign(new Error(code), { code }));
    const timer = setTimeout(fail, CONNECT_TIMEOUT_MS, 'ETIMEDOUT');
    socket.once('error', reject).once('close', () => {
      clearTimeout(timer);
      fail('ECONNRESET');
    });
    socket.once(event, (value: T) => {
      clearTimeout(timer);
      resolve(value);
    });
  });
}

export class Dialer {
  private readonly sockets = new Set<Socket>();
  private closed = false;

  constructor(private readonly options: DialOptions) {}

  /** A proxy forwards plain HTTP by its whole URL. Most allow tunnels only for https. */
  route(url: URL): Route {
    const proxy = url.protocol === 'http:' ? this.proxyFor(url) : undefined;
    return proxy ? { path: url.href, headers: proxyHeaders(proxy) } : { path: url.pathname + url.search, headers: {} };
  }

  dial(url: URL, done: Dialed): void {
    const opened: Socket[] = [];
    this.reach(url, opened).then(
      (socket) => done(null, socket),
      (error: unknown) => {
        for (const socket of opened) socket.destroy();
        done(cannotReach(url.host, error), null);
      },
    );
  }

  close(): void {
    this.closed = true;
    for (const socket of this.sockets) socket.destroy();
  }

  private proxyFor(url: URL): URL | undefined {
    return this.options.proxyEnv && proxyFor(url, this.options.proxyEnv);
  }

  private async reach(url: URL, opened: Socket[]): Promise<Socket> {
    const proxy = this.proxyFor(url);
    const socket = await (proxy ? this.reachProxy(proxy, url, opened) : this.open(url, opened));
    return url.protocol === 'https:' ? this.secure(socket, url, this.options.tls ?? {}) : socket;
  }

  private async reachProxy(proxy: URL, url: URL, opened: Socket[]): Promise<Socket> {
    try {
      let socket = await this.open(proxy, opened);
      if (proxy.protocol === 'https:') socket = await this.secure(socket, proxy, {});
      if (url.protocol === 'https:') await tunnel(socket, proxy, `${url.hostname}:${portOf(url)}`);
      return socket;
    } catch (error) {
      throw cannotReach(`the proxy ${proxy.host}`, error);
    }
  }

  private async open(url: URL, opened: Socket[]): Promise<Socket> {
    const { socketPath } = this.options;
    const socket = socketPath ? connect(socketPath) : connect({ host: bareHost(url), port: portOf(url) });
    opened.push(socket);
    this.sockets.add(socket.once('close', () => this.sockets.delete(socket)));
    if (this.closed) socket.destroy();
    await next(socket.setNoDelay(true).setKeepAlive(true, KEEP_ALIVE_MS), 'connect');
    return socket;
  }

  private async secure(socket: Socket, url: URL, options: TlsOptions): Promise<Socket> {
    const { startTls } = await import('./tls.js');
    const secured = startTls(socket, bareHost(url), options);
    await next(secured, 'secureConnect');
    return secured;
  }
}

async function tunnel(socket: Socket, proxy: URL, target: string): Promise<void> {
  const { request } = await import('node:http');
  const headers = { host: target, ...proxyHeaders(proxy) };
  const connecting = request({ method: 'CONNECT', path: target, headers, createConnection: () => socket });
  connecting.on('connect', ({ statusCode }) => socket.emit('tunnel', statusCode));
  connecting.on('error', (error) => socket.destroy(error)).end();
  const status = await next<number>(socket, 'tunnel');
  if (status === 200) return;
  const advice = status === 407 ? 'Put its user and password in HTTPS_PROXY' : 'Check HTTPS_PROXY and NO_PROXY';
  throw new MesosError('unreachable', `The proxy ${proxy.host} answered ${status} for ${target}. ${advice}.`);
}
