// Asks ZooKeeper who leads, and watches for a change. Loaded only for zk://.
import type { Socket } from 'node:net';
import zookeeper, { type Client, type Exception } from 'node-zookeeper-client';
import type { MasterInfo } from '../generated/types.js';
import type { ZooKeeperAddress } from '../mesos/master-address.js';
import { abortable, backoffMs } from '../util/async.js';
import { MesosError, messageOf } from '../util/errors.js';

const SESSION_TIMEOUT_MS = 6000;
const LOOKUP_TIMEOUT_MS = 8000;

export interface ElectedMaster {
  /** Its node, which is new for each election that a master enters. */
  node: string;
  hostname?: string;
  ip?: string;
  port: number;
}

/** The parts of the client that it offers no setting for. So package.json names one exact version, which is bundled. */
interface ConnectionManager {
  servers: { host: string; port: number }[];
  socket?: Socket;
  onSocketData(data: Buffer): void;
}

const managerOf = (client: Client): ConnectionManager =>
  (client as unknown as { connectionManager: ConnectionManager }).connectionManager;

function openSession({ servers, login }: ZooKeeperAddress): Client {
  const client = zookeeper.createClient(servers.join(','), { sessionTimeout: SESSION_TIMEOUT_MS, spinDelay: 500 });
  const manager = managerOf(client);
  // Its own parser splits an IPv6 address at the first colon.
  manager.servers = servers.map((server) => ({
    host: server.replace(/:\d+$/, '').replace(/^\[|\]$/g, ''),
    port: Number(/\d+$/.exec(server)?.[0]),
  }));
  // Garbage must end the connection, not the process.
  const parse = manager.onSocketData.bind(manager);
  manager.onSocketData = (data) => {
    try {
      parse(data);
    } catch {
      manager.socket?.destroy();
    }
  };
  if (login) client.addAuthInfo('digest', Buffer.from(login));
  client.connect();
  return client;
}

function closeSession(client: Client): void {
  client.close();
  // It would wait for ever for a silent server to confirm.
  setImmediate(() => managerOf(client).socket?.destroy());
}

const ask = <T>(send: (done: (error: Error | Exception | null, result: T) => void) => void): Promise<T> =>
  new Promise((resolve, reject) => send((error, result) => (error ? reject(error) : resolve(result))));

function parseElected(node: string, data: Buffer | undefined): ElectedMaster {
  const info = JSON.parse(String(data)) as Partial<MasterInfo>;
  const { hostname = info.hostname, ip, port = info.port } = info.address ?? {};
  if (typeof port !== 'number' || !(hostname ?? ip)) throw new SyntaxError('no address');
  return { node, hostname, ip, port };
}

export class LeaderWatch {
  private session: Client | undefined;
  private lookup: Promise<ElectedMaster> | undefined;
  private known: ElectedMaster | undefined;
  private retry: NodeJS.Timeout | undefined;
  private readonly closing = new AbortController();

  constructor(
    private readonly address: ZooKeeperAddress,
    private readonly onChange: (leader: ElectedMaster) => void,
  ) {}

  leader(): Promise<ElectedMaster> {
    return (this.lookup ??= this.lookUp().finally(() => (this.lookup = undefined)));
  }

  close(): void {
    this.closing.abort();
    clearTimeout(this.retry);
    this.dropSession();
  }

  private async lookUp(): Promise<ElectedMaster> {
    const deadline = setTimeout(() => gaveUp.abort(), LOOKUP_TIMEOUT_MS);
    const gaveUp = new AbortController();
    try {
      const elected = await abortable(abortable(this.readLeader(), this.closing.signal), gaveUp.signal);
      const previous = this.known;
      this.known = elected;
      if (previous && previous.node !== elected.node) this.onChange(elected);
      return elected;
    } catch (error) {
      this.dropSession();
      throw this.explain(error);
    } finally {
      clearTimeout(deadline);
    }
  }

  private async readLeader(): Promise<ElectedMaster> {
    if (this.closing.signal.aborted) throw new Error('closed');
    const session = (this.session ??= this.watchedSession());
    const { path } = this.address;
    const children = await ask<string[]>((done) => session.getChildren(path, this.lookAgain, done));
    // The numbers have ten digits, so the order of the text is theirs.
    const [node] = children.filter((child) => /^json\.info_\d+$/.test(child)).sort();
    if (!node) throw new MesosError('unreachable', `No master leads at ${this.name}. Check that one is running.`);
    return parseElected(node, await ask<Buffer>((done) => session.getData(`${path}/${node}`, done)));
  }

  private watchedSession(): Client {
    const session = openSession(this.address);
    const lost = (): void => {
      if (this.session !== session) return;
      this.dropSession();
      this.lookAgain();
    };
    // The client reconnects right after it has announced this, so closing it has to wait for that.
    return session.once('connected', () => session.once('disconnected', () => queueMicrotask(lost)));
  }

  /** A watch fires once, so each lookup sets the next. */
  private readonly lookAgain = (): void => this.keepLooking(0);

  private keepLooking(attempt: number): void {
    if (this.closing.signal.aborted) return;
    clearTimeout(this.retry);
    const look = (): void => {
      // A lookup that is under way may have read what came before the change.
      const fresh = this.lookup?.then(() => this.leader()) ?? this.leader();
      fresh.catch(() => this.keepLooking(attempt + 1));
    };
    this.retry = setTimeout(look, backoffMs(attempt, 50, 5000));
  }

  private dropSession(): void {
    const { session } = this;
    this.session = undefined;
    if (session) closeSession(session);
  }

  private get name(): string {
    return `zk://${this.address.servers.join(',')}${this.address.path}`;
  }

  private explain(cause: unknown): MesosError {
    if (cause instanceof MesosError && cause.code === 'unreachable') return cause;
    const kind = cause instanceof Error ? cause.name : '';
    if (kind === 'NO_AUTH' || kind === 'AUTH_FAILED') {
      return new MesosError('unauthorized', `${this.name} is closed to us. Write zk://user:password@… with its login.`);
    }
    if (kind === 'NO_NODE') {
      return new MesosError('unreachable', `No master has registered at ${this.name}. Check the path.`);
    }
    if (cause instanceof SyntaxError || cause instanceof TypeError) {
      return new MesosError('protocol', `${this.name} does not describe a Mesos master. Check the path.`);
    }
    const why = cause instanceof MesosError ? 'no server answered' : messageOf(cause);
    return new MesosError('unreachable', `Cannot reach ZooKeeper at ${this.name}: ${why}. Check the address.`, {
      cause,
    });
  }
}
