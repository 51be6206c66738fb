// Serves the built-in executor, its Node.js and uploads to Mesos's fetcher: on the interface that reaches the master,
// and only while a launch needs them. Paths are unguessable, except that of Node.js, which agents cache by its URL.
import { randomBytes } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { isIPv6, type AddressInfo } from 'node:net';
import { basename } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { FileHost } from '../framework/tasks/launch-builder.js';
import { programPath } from '../system/build.js';
import { shortHash, stateFolder } from '../system/folders.js';
import { codeOf, MesosError, messageOf } from '../util/errors.js';
import { fingerprintOf, RuntimeArchive } from './runtime-archive.js';

interface Share {
  urlPath: string;
  tasks: Set<string>;
  file(): Promise<string> | string;
}

const RUNTIMES = '/runtime/';

/** Above the ports that Mesos gives to tasks, and those that Linux gives to outgoing connections. */
const [FIRST_PORT, PORTS, TRIED_PORTS] = [61_000, 4000, 8];

/** The same at each start, since the port is part of a cached URL. The last is any free one. */
function portsToTry(): number[] {
  const first = FIRST_PORT + (Number.parseInt(shortHash(stateFolder()).slice(-8), 16) % PORTS);
  return [...Array.from({ length: TRIED_PORTS }, (_, index) => first + index), 0];
}

const isFile = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isFile() === true;

const urlNameOf = (path: string): string => basename(path).replaceAll(/[^\w.-]/g, '_');

/** Connecting a UDP socket sends nothing, but makes the system choose the route. */
async function addressTowards(url: string): Promise<string> {
  const { hostname, port } = new URL(url);
  const addresses = await lookup(hostname.replace(/^\[|\]$/g, ''), { all: true });
  const { address, family } = addresses.find((each) => each.family === 4) ?? (addresses[0] as (typeof addresses)[0]);
  const socket = createSocket(family === 6 ? 'udp6' : 'udp4');
  try {
    socket.connect(Number(port) || 80, address);
    await once(socket, 'connect');
    return socket.address().address;
  } finally {
    socket.close();
  }
}

export class FileServer implements FileHost {
  readonly executorPath = programPath('executor');
  readonly hasOwnRuntime = process.platform === 'linux';
  runtimeDownloads = 0;
  private readonly archive = new RuntimeArchive();
  /** By the file's path, or for a Node.js by its URL's. */
  private readonly shares = new Map<string, Share>();
  private listening: Promise<Server> | undefined;

  constructor(
    private readonly leader: () => string | undefined,
    private readonly log: (error: unknown) => void,
  ) {}

  get busy(): boolean {
    return this.shares.size > 0;
  }

  async share(taskId: string, path: string): Promise<string> {
    // The fetcher would only say that it got a 404.
    if (!this.shares.has(path) && !isFile(path))
      throw new MesosError('failed', `Cannot upload ${path}: it is no longer there.`);
    const urlPath = `/${randomBytes(16).toString('hex')}/${urlNameOf(path)}`;
    return this.add(taskId, path, urlPath, () => path);
  }

  async shareRuntime(taskId: string, path: string | undefined): Promise<string> {
    if (path !== undefined && !isFile(path))
      throw new MesosError(
        'failed',
        `${path} is no longer there. Name another with start --update --executor-runtime.`,
      );
    const urlPath = RUNTIMES + (path === undefined ? this.archive.name : `${fingerprintOf(path)}/${urlNameOf(path)}`);
    return this.add(taskId, urlPath, urlPath, () => path ?? this.archive.path());
  }

  private async add(taskId: string, key: string, urlPath: string, file: Share['file']): Promise<string> {
    const share = this.shares.get(key) ?? { urlPath, file, tasks: new Set() };
    this.shares.set(key, share);
    share.tasks.add(taskId);
    const { address, port } = (await (this.listening ??= this.listen())).address() as AddressInfo;
    return `http://${isIPv6(address) ? `[${address}]` : address}:${port}${share.urlPath}`;
  }

  release(taskId: string): boolean {
    let released = false;
    for (const [path, { tasks }] of this.shares) {
      if (!tasks.delete(taskId)) continue;
      released = true;
      if (tasks.size === 0) this.shares.delete(path);
    }
    if (released && !this.busy) this.close();
    return released;
  }

  close(): void {
    this.listening?.then(
      (server) => server.close(),
      () => {},
    );
    this.listening = undefined;
  }

  private async listen(): Promise<Server> {
    try {
      const server = createServer(
        (request, response) => void this.serve(request, response).catch(() => response.destroy()),
      );
      const address = await addressTowards(this.leader() ?? '');
      for (const port of portsToTry()) {
        await once(server.listen(port, address), 'listening').catch((error: unknown) => {
          if (port === 0 || codeOf(error) !== 'EADDRINUSE') throw error;
        });
        if (server.listening) break;
      }
      return server;
    } catch (error) {
      throw new MesosError(
        'failed',
        `Cannot serve files to the agents: ${messageOf(error)}. Use --executor-uri and --fetch instead.`,
      );
    }
  }

  private async serve({ method, url }: IncomingMessage, response: ServerResponse): Promise<void> {
    const share = [...this.shares.values()].find(({ urlPath }) => urlPath === url);
    if (!share || (method !== 'GET' && method !== 'HEAD')) return void response.writeHead(404).end();
    let file;
    try {
      file = await open(await share.file());
    } catch (error) {
      this.log(error);
      return void response.writeHead(codeOf(error) === 'ENOENT' ? 404 : 500).end();
    }
    const downloads = share.urlPath.startsWith(RUNTIMES) ? 1 : 0;
    this.runtimeDownloads += downloads;
    try {
      response.writeHead(200, {
        'content-type': 'application/octet-stream',
        'content-length': (await file.stat()).size,
      });
      if (method === 'HEAD') response.end();
      else await pipeline(file.createReadStream({ autoClose: false }), response);
    } finally {
      this.runtimeDownloads -= downloads;
      await file.close();
    }
  }
}
