// How to reach a cluster, as flags and contexts say it.
import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { checkAgentTemplate } from '../../mesos/agent-url.js';
import type { ConnectionOptions, CredentialSource, TlsOptions } from '../../mesos/connection.js';
import { parseHeaderLines } from '../../mesos/headers.js';
import { fileProblem } from '../../system/user-files.js';
import { invalid } from '../../util/errors.js';
import type { ContextColour } from '../../views/colours.js';

export interface Settings {
  master?: string;
  framework?: string;
  readOnly?: boolean;
  /** Of a context only: asks before a command kills tasks. */
  ask?: boolean;
  /** Of a context only: the colour of the UI. */
  colour?: ContextColour;
  credential?: string;
  principal?: string;
  secretFile?: string;
  agentCredential?: string;
  agentUrl?: string;
  /** `Name: value`, or `@FILE`. */
  header?: string[];
  cacert?: string;
  cert?: string;
  key?: string;
  insecure?: boolean;
  contentType?: 'protobuf' | 'json';
}

export const SETTING_KINDS = {
  master: 'text',
  framework: 'text',
  readOnly: 'switch',
  ask: 'switch',
  colour: 'text',
  credential: 'path',
  principal: 'text',
  secretFile: 'path',
  agentCredential: 'path',
  agentUrl: 'text',
  header: 'list',
  cacert: 'path',
  cert: 'path',
  key: 'path',
  insecure: 'switch',
  contentType: 'text',
} as const satisfies Record<keyof Settings, string>;

const present = <T extends object>(fields: T): T =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;

/** Mesos's tools write `file:///path`, and a shell leaves the `~` of `--flag=~/path` alone. */
const absolutePath = (path: string, folder = '.'): string =>
  resolve(folder, path.replace(/^file:\/\//, '').replace(/^~(?=\/|$)/, homedir));

export const absoluteMaster = (master: string, folder?: string): string =>
  /^file:\/\/./.test(master) ? `file://${absolutePath(master, folder)}` : master;

/** Only the settings among `options`, with their paths counted from `folder`. */
export function absoluteSettings(options: Settings, folder?: string): Settings {
  const entries = Object.entries(SETTING_KINDS).map(([name, kind]) => {
    const value = options[name as keyof Settings];
    return [name, kind === 'path' && typeof value === 'string' ? absolutePath(value, folder) : value];
  });
  return present({
    ...(Object.fromEntries(entries) as Settings),
    master: options.master && absoluteMaster(options.master, folder),
    header: options.header?.map((line) => (line.startsWith('@') ? `@${absolutePath(line.slice(1), folder)}` : line)),
  });
}

/** Flags win, and a credential among them replaces the context's whole. */
export function overriding<T extends Settings>(context: T, flags: Settings): T {
  return {
    ...context,
    ...(flags.credential !== undefined && { principal: undefined, secretFile: undefined }),
    ...(flags.secretFile !== undefined && { credential: undefined }),
    ...present(flags),
    ...(flags.header && { header: [...(context.header ?? []), ...flags.header] }),
  };
}

function credentialOf({ credential, principal, secretFile, header }: Settings): CredentialSource | undefined {
  if (credential !== undefined && secretFile !== undefined)
    throw invalid('Give --credential or --secret-file, not both.');
  if (credential !== undefined) return present({ file: credential, principal });
  if (principal !== undefined && secretFile !== undefined) return { principal, secretFile };
  if (principal !== undefined && !header?.length)
    throw invalid('--principal needs --secret-file, which holds its secret, or a --header that lets us in.');
  if (secretFile !== undefined) throw invalid('--secret-file needs --principal, whose secret it holds.');
  return undefined;
}

/** The daemon reads these later and again, so a pipe will not do. */
function checkFile(path: string | undefined, flag: string): void {
  let found;
  try {
    found = path === undefined ? undefined : statSync(path);
  } catch (error) {
    throw invalid(`Cannot read ${path} for ${flag}: ${fileProblem(error)}.`);
  }
  if (found && !found.isFile() && !found.isDirectory()) {
    throw invalid(`${flag} needs a regular file, since it is read again later. ${path} is not one.`);
  }
}

/** What was not given stays absent. A mistake in a file shows here, before a daemon starts with it. */
export async function connectionSettings(given: Settings): Promise<Omit<ConnectionOptions, 'master'>> {
  const settings = absoluteSettings(given);
  const { agentCredential, agentUrl, header = [], cacert, cert, key, insecure, contentType } = settings;
  const [headerFile, another] = header.filter((line) => line.startsWith('@')).map((line) => line.slice(1));
  if (another !== undefined) throw invalid('Only one --header may name a file. Put all the headers in it.');
  if (key !== undefined && cert === undefined) throw invalid('--key needs --cert, the certificate that it belongs to.');
  if (agentUrl !== undefined) checkAgentTemplate(agentUrl);
  const inline = header.filter((line) => !line.startsWith('@'));
  const tls: TlsOptions = present({ caFile: cacert, certFile: cert, keyFile: key, insecure: insecure || undefined });
  const connection = present({
    credential: credentialOf(settings),
    agentCredential: agentCredential === undefined ? undefined : { file: agentCredential },
    agentUrl,
    headers: inline.length > 0 ? parseHeaderLines(inline) : undefined,
    headerFile,
    tls: Object.keys(tls).length > 0 ? tls : undefined,
    contentType,
  });

  checkFile(headerFile, '--header');
  for (const [name, kind] of Object.entries(SETTING_KINDS)) {
    const flag = `--${name.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`)}`;
    if (kind === 'path') checkFile(settings[name as keyof Settings] as string | undefined, flag);
  }
  if (connection.credential || connection.agentCredential || headerFile) {
    const { readCredential, readHeaderFile } = await import('../../client/credentials.js');
    for (const source of [connection.credential, connection.agentCredential]) if (source) readCredential(source);
    if (headerFile) readHeaderFile(headerFile);
  }
  return connection;
}

/** Mesos's own tools skip verification unless it is asked for. We skip it only if it is turned off in so many words. */
export function withLibprocessTls(connection: ConnectionOptions, env: NodeJS.ProcessEnv): ConnectionOptions {
  // Other programs use the older names too. To OpenSSL, SSL_CERT_FILE is the system's CAs, which have no key.
  const older: NodeJS.ProcessEnv = env['SSL_ENABLED'] ? { ...env } : {};
  if (!older['SSL_KEY_FILE'] && !env['LIBPROCESS_SSL_KEY_FILE']) delete older['SSL_CERT_FILE'];
  const variable = (name: string): string | undefined =>
    env[`LIBPROCESS_SSL_${name}`] || older[`SSL_${name}`] || undefined;
  const path = (name: string): string | undefined => variable(name) && absolutePath(variable(name) ?? '');
  if (!/^(1|true)$/i.test(variable('ENABLED') ?? '')) return connection;
  const verify = variable('VERIFY_SERVER_CERT') ?? variable('VERIFY_CERT') ?? '';
  const tls = present({
    caFile: path('CA_FILE') ?? path('CA_DIR'),
    ...(!connection.tls?.certFile && { certFile: path('CERT_FILE'), keyFile: path('KEY_FILE') }),
    insecure: (/^(0|false)$/i.test(verify) && !connection.tls?.caFile) || undefined,
  });
  return { ...connection, tls: { ...tls, ...connection.tls } };
}
