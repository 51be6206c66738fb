// Serves the built-in executor and uploads to Mesos's fetcher: under unguessable paths, on the interface that
// reaches the master, and only while a launch needs them.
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
import { MesosError, messageOf } from '../util/errors.js';

interface Share {
  urlPath: string;
  tasks: Set<string>;
}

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
  /** By the file's path. */
  private readonly shares = new Map<string, Share>();
  private listening: Promise<Server> | undefined;

  constructor(private readonly leader: () => string | undefined) {}

  get busy(): boolean {
    return this.shares.size > 0;
  }

  async share(taskId: string, path: string): Promise<string> {
    // The fetcher would only say that it got a 404.
    if (!this.shares.has(path) && !statSync(path, { throwIfNoEntry: false })?.isFile())
      throw new MesosError('failed', `Cannot upload ${path}: it is no longer there.`);
    const urlPath = `/${randomBytes(16).toString('hex')}/${basename(path).replaceAll(/[^\w.-]/g, '_')}`;
    const share = this.shares.get(path) ?? { urlPath, tasks: new Set() };
    this.shares.set(path, share);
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
      await once(server.listen(0, await addressTowards(this.leader() ?? '')), 'listening');
      return server;
    } catch (error) {
      throw new MesosError(
        'failed',
        `Cannot serve files to the agents: ${messageOf(error)}. Use --executor-uri and --fetch instead.`,
      );
    }
  }

  private async serve({ method, url }: IncomingMessage, response: ServerResponse): Promise<void> {
    const [path] = [...this.shares].find(([, share]) => share.urlPath === url) ?? [];
    const file =
      path !== undefined && (method === 'GET' || method === 'HEAD')
        ? await open(path).catch(() => undefined)
        : undefined;
    if (!file) return void response.writeHead(404).end();
    try {
      response.writeHead(200, {
        'content-type': 'application/octet-stream',
        'content-length': (await file.stat()).size,
      });
      await pipeline(file.createReadStream({ autoClose: false }), response);
    } finally {
      await file.close();
    }
  }
}
