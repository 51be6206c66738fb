// Which proxy the environment names for an address, read as curl and Go read it.
import { BlockList, isIP } from 'node:net';
import { invalid } from '../../util/errors.js';

export const bareHost = (url: URL): string => url.hostname.replace(/^\[|\]$/g, '');

export const portOf = (url: URL): number => Number(url.port || (url.protocol === 'https:' ? 443 : 80));

export const basicAuthorization = (login: string): string => `Basic ${Buffer.from(login).toString('base64')}`;

function inSubnet(host: string, network: string, bits: number): boolean {
  const version = isIP(network);
  if (version === 0 || isIP(host) !== version || bits > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const subnet = new BlockList();
  subnet.addSubnet(network, bits, family);
  return subnet.check(host, family);
}

function exempts(entry: string, url: URL): boolean {
  if (entry === '*') return true;
  const host = bareHost(url);
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (network) return inSubnet(host, network, Number(bits));
  const [, name = entry, port] = isIP(entry) ? [] : (/^\[?(.*?)\]?(?::(\d+))?$/.exec(entry) ?? []);
  if (port !== undefined && Number(port) !== portOf(url)) return false;
  const domain = name.replace(/^\*?\./, '');
  return host === domain || host.endsWith(`.${domain}`);
}

/** Loopback is never proxied: a proxy's loopback is another machine. */
export function proxyFor(url: URL, env: NodeJS.ProcessEnv): URL | undefined {
  const variable = `${url.protocol.slice(0, -1)}_proxy`;
  const value = env[variable] || env[variable.toUpperCase()];
  if (!value || /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname)) return undefined;
  const exemptions = (env['no_proxy'] || env['NO_PROXY'] || '').toLowerCase().split(/[\s,]+/);
  if (exemptions.some((entry) => entry !== '' && exempts(entry, url))) return undefined;
  const address = value.includes('://') ? value : `http://${value}`;
  if (!/^https?:/i.test(address) || !URL.canParse(address)) {
    throw invalid(`${variable.toUpperCase()} is not an http:// or https:// address. Correct it, or unset it.`);
  }
  return new URL(address);
}

export function proxyHeaders({ username, password }: URL): Record<string, string> {
  if (username === '') return {};
  const decoded = new URLSearchParams(`login=${`${username}:${password}`.replaceAll(/[+&]/g, encodeURIComponent)}`);
  return { 'proxy-authorization': basicAuthorization(decoded.get('login') ?? '') };
}
