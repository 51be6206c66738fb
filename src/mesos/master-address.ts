// The ways to write where a cluster is.
import { invalid, type MesosError } from '../util/errors.js';
import { quote } from '../util/text.js';

export interface MasterEndpoint {
  /** Absent if the address did not say: the TLS settings decide then. */
  scheme?: 'http' | 'https';
  /** An IPv6 address keeps its brackets. */
  host: string;
  port: number;
  /** A proxy's path, such as `/mesos`, or empty. */
  prefix: string;
}

export interface ZooKeeperAddress {
  kind: 'zookeeper';
  servers: string[];
  path: string;
  /** `user:password`. */
  login?: string;
}

export type MasterAddress =
  { kind: 'list'; endpoints: MasterEndpoint[]; login?: string } | ZooKeeperAddress | { kind: 'file'; path: string };

const DEFAULT_PORTS = { http: 80, https: 443, mesos: 5050, zookeeper: 2181 };
const MAX_LENGTH = 8192;

/** Hides everything up to the last `@`, because a password may hold any character. */
const withoutLogin = (spec: string): string => spec.replace(/^([a-z]+:\/\/)?.*@/is, '$1');

class Malformed extends Error {}

const malformed = (spec: string, why: string): MesosError =>
  invalid(
    `${quote(withoutLogin(spec))} is not a master's address: ${why}. Write host:port, https://host/path, zk://host:2181/mesos or file:///path.`,
  );

function parseHostPort(text: string, defaultPort: number): { host: string; port: number } {
  // The second pattern takes in the first, but compiling it would slow every command.
  const [, name, port] =
    /^([\w.-]+)(?::(\d+))?$/.exec(text) ?? /^(\[[\da-f:.]+\]|[\p{L}\p{N}_.-]+)(?::(\d+))?$/iu.exec(text) ?? [];
  if (name === undefined) {
    if (/^[\da-f]*:[\da-f]*:[\da-f:]*$/i.test(text)) throw new Malformed('an IPv6 address needs brackets');
    throw new Malformed(text === '' ? 'a host is missing' : 'the host or the port is malformed');
  }
  if (/^\d+$/.test(name)) throw new Malformed('a host is missing before the port');
  const number = Number(port ?? defaultPort);
  if (number < 1 || number > 65535) throw new Malformed('a port is from 1 to 65535');
  try {
    // Not URL.canParse, which on Node 20 misreads letters such as é once it has been optimised.
    return { host: new URL(`http://${name}`).hostname, port: number };
  } catch {
    throw new Malformed('the host is malformed');
  }
}

/** Takes what people paste from a browser or a script, too: the web UI's `#/…`, or an API's own path. */
function parsePrefix(path: string): string {
  if (/[?\s\\]/.test(path)) throw new Malformed('its path holds a space, a backslash or a question mark');
  const segments = new URL(`http://host${path}`).pathname.split('/').filter(Boolean);
  return ['', ...segments].join('/').replace(/(\/api\/v1(\/scheduler)?)+$/, '');
}

function decodeLogin(login: string): string {
  try {
    return decodeURIComponent(login);
  } catch {
    return login;
  }
}

function parseList(spec: string): MasterAddress {
  let login: string | undefined;
  let scheme: MasterEndpoint['scheme'];
  const endpoints = spec.split(',').map((item): MasterEndpoint => {
    const [, written, user, authority = '', path = '', fragment = ''] =
      /^(?:([a-z][a-z\d+.-]*):\/\/)?(?:([^/]*)@)?([^/#]*)([^#]*)(.*)/is.exec(item.trim()) ?? [];
    const named = written?.toLowerCase();
    if (named !== undefined && named !== 'http' && named !== 'https') {
      throw new Malformed('its scheme is not http, https, zk or file');
    }
    if ((path + fragment).includes('@')) throw new Malformed('its password must be percent-encoded');
    if (login !== undefined && user !== undefined && decodeLogin(user) !== login) {
      throw new Malformed('its masters must share one login, with the password percent-encoded');
    }
    if (user?.includes(':')) login = decodeLogin(user);
    else if (user !== undefined && user !== 'master') throw new Malformed('only master@ may come before the host');
    // In `https://a:5050,b:5050` nobody means to send their secret to b in the clear.
    scheme = named ?? scheme;
    const address = parseHostPort(authority, DEFAULT_PORTS[named ?? 'mesos']);
    return { ...(scheme && { scheme }), ...address, prefix: parsePrefix(path) };
  });
  return { kind: 'list', endpoints, ...(login !== undefined && { login }) };
}

function parseZooKeeper(rest: string): ZooKeeperAddress {
  const [, login, hosts = '', path = ''] = /^(?:(.*)@)?([^/]*)(.*)$/s.exec(rest) ?? [];
  const servers = hosts.split(',').map((server) => {
    const { host, port } = parseHostPort(server.trim(), DEFAULT_PORTS.zookeeper);
    return `${host}:${port}`;
  });
  const nodes = path.split('/').filter(Boolean);
  if (nodes.length === 0) throw new Malformed('it names no path, such as /mesos');
  if (nodes.some((node) => /^\.\.?$|[\s\p{C}]/u.test(node))) throw new Malformed('its path is malformed');
  return { kind: 'zookeeper', servers, path: `/${nodes.join('/')}`, ...(login !== undefined && { login }) };
}

export function parseMaster(spec: string): MasterAddress {
  const text = spec.trim();
  try {
    if (text.length > MAX_LENGTH) throw new Malformed('it is too long');
    if (/[\x00-\x1f\x7f]/.test(text)) throw new Malformed('it holds a control character');
    if (/^zk:\/\//i.test(text)) return parseZooKeeper(text.slice('zk://'.length));
    if (!/^file:\/\//i.test(text)) return parseList(text);
    const path = text.slice('file://'.length);
    if (path === '') throw new Malformed('it names no file');
    return { kind: 'file', path };
  } catch (error) {
    throw error instanceof Malformed ? malformed(text, error.message) : error;
  }
}

const oneLoopback = (address: string): string => address.replace(/^localhost:/, '127.0.0.1:');

const sortedList = (items: string[]): string => [...new Set(items)].sort().join(',');

/** One spelling for an address, free of secrets and fit to show. Throws if it is not an address. */
export function canonicalMaster(spec: string): string {
  const address = parseMaster(spec);
  if (address.kind === 'file') return `file://${address.path}`;
  if (address.kind === 'zookeeper') return `zk://${sortedList(address.servers.map(oneLoopback))}${address.path}`;
  const anyHttps = address.endpoints.some(({ scheme }) => scheme === 'https');
  return sortedList(
    address.endpoints.map(
      ({ scheme = 'http', host, port, prefix }) =>
        `${anyHttps ? `${scheme}://` : ''}${oneLoopback(`${host}:${port}`)}${prefix}`,
    ),
  );
}
