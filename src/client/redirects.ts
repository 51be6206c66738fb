import { MesosError } from '../util/errors.js';
import { quote } from '../util/text.js';
import type { HttpHeaders } from './http/response.js';

const MAX_REDIRECTS = 5;

/** The other redirects turn a POST into a GET, and Mesos sends none of them. */
export const isRedirect = (status: number): boolean => status === 307 || status === 308;

/** The base URL of the master that a request for `path` at `base` is sent on to, after `earlier` redirects. */
export function redirectTarget(base: string, path: string, headers: HttpHeaders, earlier: number): string {
  if (earlier >= MAX_REDIRECTS) {
    throw new MesosError(
      'unreachable',
      `Gave up at ${base} after ${MAX_REDIRECTS} redirects in a row. The masters disagree on who leads; try again shortly.`,
    );
  }
  const location = headers['location'] ?? '';
  const from = new URL(base + path);
  const to = URL.canParse(location, from.href) ? new URL(location, from) : undefined;
  if (location === '' || (to?.protocol !== 'http:' && to?.protocol !== 'https:')) {
    throw new MesosError('protocol', `${base} redirects to ${quote(location)}, which is not an address.`);
  }
  if (from.protocol === 'https:' && to.protocol === 'http:') {
    throw new MesosError(
      'protocol',
      `${base} redirects to ${to.origin}, which would send secrets in the clear. Turn TLS on there, or name it yourself.`,
    );
  }
  const endpoint = path.replace(/\?.*/, '');
  // Mesos puts `/master` before the endpoint, but serves some endpoints only without it.
  const prefix = to.pathname.endsWith(endpoint)
    ? to.pathname.slice(0, -endpoint.length).replace(/\/master$/, '')
    : to.pathname.replace(/\/+$/, '');
  return to.origin + prefix;
}
