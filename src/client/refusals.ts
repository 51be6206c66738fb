// Puts a reply that is not a success into words.
import { MesosError } from '../util/errors.js';
import { printable } from '../util/text.js';
import type { Identity } from './credentials.js';
import type { Rejection } from './http/pipeline.js';
import type { HttpResponse } from './http/response.js';

export interface Peer {
  kind: 'master' | 'agent';
  /** Its base URL. */
  url: string;
  identity: Identity;
}

const MAX_WORDS_LENGTH = 1000;

export const notMesos = ({ kind, url }: Peer, evidence: string, status?: number): MesosError =>
  new MesosError(
    'protocol',
    `${url} is not a Mesos ${kind}: ${evidence}. Check the address; the usual port is ${kind === 'master' ? 5050 : 5051}.`,
    { status },
  );

function unauthenticated({ kind, url, identity }: Peer): string {
  const flag = kind === 'master' ? '--credential' : '--agent-credential';
  if (identity.principal !== undefined) {
    return `${url} refused the credential of '${printable(identity.principal)}'. Check it, or give another with ${flag}.`;
  }
  if (identity.headers['authorization']) return `${url} refused the Authorization header. Renew it.`;
  return `${url} wants a credential. Give one with ${flag} FILE.`;
}

/** Of a gateway's web page, only the title is worth repeating. */
function readBody({ headers, text }: Rejection): { isPage: boolean; words: string; because: string } {
  const isPage = headers['content-type']?.includes('html') === true || text.trimStart().startsWith('<');
  const said = isPage ? (/<title>([^<]*)/i.exec(text)?.[1] ?? '') : text;
  const words = printable(said.trim().slice(0, MAX_WORDS_LENGTH));
  return { isPage, words, because: words && `: ${words.replace(/\.$/, '')}` };
}

export function refusal(peer: Peer, rejection: Rejection): MesosError {
  const { status, headers } = rejection;
  const { isPage, words, because } = readBody(rejection);
  const error = (code: MesosError['code'], message: string): MesosError => new MesosError(code, message, { status });
  if (status === 401) return error('unauthorized', unauthenticated(peer));
  if (status === 403) {
    const who = peer.identity.principal === undefined ? 'us' : `'${printable(peer.identity.principal)}'`;
    return error('unauthorized', `${peer.url} does not allow ${who} to do this (HTTP 403)${because}. Check its ACLs.`);
  }
  if (status === 407) return error('unauthorized', 'The proxy wants a user and a password. Put them in HTTP_PROXY.');
  if (status === 408 || status === 429 || (status >= 502 && status <= 504)) {
    return error('unreachable', `${peer.url} is not available (HTTP ${status})${because}. Try again shortly.`);
  }
  if (status === 413)
    return error(
      'refused',
      `The request is too large for ${peer.url} (HTTP 413)${because}. Raise the gateway's limit.`,
    );
  if (status === 404 && peer.kind === 'agent' && !isPage) {
    return error('not_found', words || `${peer.url} has no such file or container.`);
  }
  if (status >= 300 && status < 400) {
    const target = printable(headers['location']?.replace(/\?.*/, '') ?? 'nowhere');
    return notMesos(peer, `it redirects (HTTP ${status}) to ${target}`, status);
  }
  if (isPage || status < 300 || status === 404 || status === 405) {
    return notMesos(peer, `it answered HTTP ${status}${isPage ? ' with a web page' : ''}`, status);
  }
  return error('refused', words || `${peer.url} answered HTTP ${status}.`);
}

/** For a call on a live subscription, whose peer has shown that it leads to a master. */
export function callRefusal(peer: Peer, type: string, rejection: Rejection): MesosError {
  const { status } = rejection;
  const general = refusal(peer, rejection);
  if (status === 401 || status === 407) return general;
  const message = `${peer.url} refused ${type} (HTTP ${status})${readBody(rejection).because}.`;
  return new MesosError(general.code, message, { status });
}

/** Returns the response if it is a success that Mesos could have sent, and otherwise closes it and throws. */
export async function accepted(peer: Peer, response: HttpResponse, mediaType: string): Promise<HttpResponse> {
  const { status, headers } = response;
  if (status >= 300) throw refusal(peer, { status, headers, text: await response.text() });
  const type = headers['content-type']?.split(';')[0]?.trim();
  if (status === 202 || headers['content-length'] === '0' || !type || type === mediaType) return response;
  response.close();
  throw notMesos(peer, `it answered with ${printable(type)}`, status);
}
