// Puts a network error into words: what is wrong, and what to do.
import { codeOf, MesosError, messageOf } from '../../util/errors.js';
import { printable } from '../../util/text.js';

const UNTRUSTED = 'its TLS certificate is signed by an unknown authority. Give that CA with --cacert';
const CLIENT_CERTIFICATE = 'it wants a TLS client certificate that it trusts. Give one with --cert and --key';
const NOT_TLS = 'it does not speak TLS. Try http://';
const NO_ROUTE = 'there is no route to it. Check your network or VPN';
const NO_NAME = 'its name does not resolve. Check the spelling and your DNS';
const SILENT = 'it did not answer in time. Check the address, and any firewall on the way';
const CLOSED = 'it closed the connection';

const TLS_REASONS: Record<string, string> = {
  DEPTH_ZERO_SELF_SIGNED_CERT: UNTRUSTED,
  SELF_SIGNED_CERT_IN_CHAIN: UNTRUSTED,
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: UNTRUSTED,
  UNABLE_TO_GET_ISSUER_CERT: UNTRUSTED,
  UNABLE_TO_GET_ISSUER_CERT_LOCALLY: UNTRUSTED,
  CERT_SIGNATURE_FAILURE: UNTRUSTED,
  CERT_HAS_EXPIRED: 'its TLS certificate has expired. Renew it, or pass --insecure',
  CERT_NOT_YET_VALID: "its TLS certificate is not valid yet. Check this machine's clock",
  ERR_TLS_CERT_ALTNAME_INVALID: 'its TLS certificate is for another name. Use that name, or pass --insecure',
  ERR_SSL_WRONG_VERSION_NUMBER: NOT_TLS,
  ERR_SSL_PACKET_LENGTH_TOO_LONG: NOT_TLS,
  ERR_SSL_TLSV13_ALERT_CERTIFICATE_REQUIRED: CLIENT_CERTIFICATE,
  ERR_SSL_TLSV1_ALERT_UNKNOWN_CA: CLIENT_CERTIFICATE,
  ERR_SSL_SSLV3_ALERT_BAD_CERTIFICATE: CLIENT_CERTIFICATE,
  ERR_SSL_SSLV3_ALERT_HANDSHAKE_FAILURE: CLIENT_CERTIFICATE,
};

const NETWORK_REASONS: Record<string, string> = {
  ECONNREFUSED: 'the connection was refused. Check the address, and that Mesos runs there',
  ENOENT: 'its socket does not exist',
  ENOTFOUND: NO_NAME,
  EAI_AGAIN: NO_NAME,
  EHOSTUNREACH: NO_ROUTE,
  ENETUNREACH: NO_ROUTE,
  ETIMEDOUT: SILENT,
  UND_ERR_HEADERS_TIMEOUT: SILENT,
  ECONNRESET: CLOSED,
  EPIPE: CLOSED,
  UND_ERR_SOCKET: CLOSED,
  UND_ERR_DESTROYED: 'the client was closed',
};

const unsent = new WeakSet<object>();

/** Whether the request failed before any of it left, so that sending it elsewhere cannot make it happen twice. */
export const wasNeverSent = (error: unknown): boolean => error instanceof Error && unsent.has(error);

export const isTlsFailure = (error: unknown): boolean =>
  error instanceof Error && (codeOf(error.cause) ?? '') in TLS_REASONS;

/** For the trace. A server's own words may quote the request, so a refusal is given by its status. */
export const describeFailure = (error: unknown): string =>
  error instanceof MesosError && error.status ? `HTTP ${error.status}` : messageOf(error);

export function cannotReach(peer: string, cause: unknown): MesosError {
  if (cause instanceof MesosError) return cause;
  if (cause instanceof Error && cause.name === 'HTTPParserError') {
    return new MesosError('protocol', `${peer} does not speak HTTP. Check the port, or try https://.`, { cause });
  }
  const code = codeOf(cause) ?? '';
  const reason = TLS_REASONS[code] ?? NETWORK_REASONS[code] ?? printable(messageOf(cause).trim());
  return new MesosError('unreachable', `Cannot reach ${peer}: ${reason}.`, { cause });
}

/** A server hangs up like this on a client that has TLS wrong, and says nothing of why. */
export function unanswered(url: URL, cause: unknown, sent: boolean): MesosError {
  if (NETWORK_REASONS[codeOf(cause) ?? ''] !== CLOSED || !sent) return requestFailure(url.host, cause, sent);
  const advice =
    url.protocol === 'https:'
      ? 'If it wants a client certificate, give --cert and --key'
      : 'If it uses TLS, write https:// in the address of a master, or in --agent-url for an agent';
  return new MesosError('unreachable', `${url.host} hung up without an answer. ${advice}.`, { cause });
}

export function requestFailure(peer: string, cause: unknown, sent: boolean): MesosError {
  const error = cannotReach(peer, cause);
  if (!sent) unsent.add(error);
  return error;
}
