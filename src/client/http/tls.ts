// Turns certificate files into what a TLS socket takes. Loaded only for https.
import { readdirSync, statSync } from 'node:fs';
import { isIP, type Socket } from 'node:net';
import { join } from 'node:path';
import { connect, createSecureContext, type SecureContext, type TLSSocket } from 'node:tls';
import type { TlsOptions } from '../../mesos/connection.js';
import { readUserText } from '../../system/user-files.js';
import { codeOf, invalid } from '../../util/errors.js';

function readPem(path: string | undefined, what: string, label: string): string | undefined {
  if (path === undefined) return undefined;
  const text = readUserText(path, what);
  if (!text.includes(`${label}-----`))
    throw invalid(`The ${what} ${path} holds no ${label.toLowerCase()} in PEM form.`);
  return text;
}

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;

function readAuthorities(path: string | undefined): string | undefined {
  if (path === undefined || !isFolder(path)) return readPem(path, 'CA file', 'CERTIFICATE');
  const names = readdirSync(path).filter((name) => /\.(pem|crt|\d+)$/.test(name));
  if (names.length === 0) throw invalid(`The CA folder ${path} holds no certificate in PEM form.`);
  return names.map((name) => readUserText(join(path, name), 'CA file')).join('\n');
}

/** The files are read for each connection, so that renewed certificates take effect. */
function secureContext({ caFile, certFile, keyFile = certFile }: TlsOptions): SecureContext {
  const ca = readAuthorities(caFile);
  const cert = readPem(certFile, 'certificate file', 'CERTIFICATE');
  const key = readPem(keyFile, 'key file', 'PRIVATE KEY');
  if (key?.includes('ENCRYPTED')) throw invalid(`The key ${keyFile} has a passphrase. Give a copy without one.`);
  try {
    return createSecureContext({ ca, cert, key });
  } catch (error) {
    const why = codeOf(error)?.includes('MISMATCH') ? 'do not belong together' : 'cannot be read: one is damaged';
    throw invalid(`The certificate ${certFile} and the key ${keyFile} ${why}.`);
  }
}

export function startTls(socket: Socket, host: string, options: TlsOptions): TLSSocket {
  return connect({
    socket,
    host,
    servername: isIP(host) ? undefined : host,
    secureContext: secureContext(options),
    rejectUnauthorized: !options.insecure,
    ALPNProtocols: ['http/1.1'],
  });
}
