// Reads a principal and its secret in the forms that Mesos's tools take. No error quotes a file's text.
import { parse, type ParseError } from 'jsonc-parser/lib/esm/main.js';
import type { ConnectionOptions, CredentialSource } from '../mesos/connection.js';
import { checkedHeaders, parseHeaderLines } from '../mesos/headers.js';
import { isRecord } from '../mesos/json.js';
import { readToml } from '../system/toml-files.js';
import { readUserText } from '../system/user-files.js';
import { invalid } from '../util/errors.js';
import { listSome, quote } from '../util/text.js';
import { basicAuthorization } from './http/proxy.js';

export interface Credential {
  principal: string;
  secret: string;
}

const FORMS = `Write {"principal": "…", "secret": "…"}, or one line with the principal, a space and the secret`;

/** As a job file, it may have comments and trailing commas. */
function parseLeniently(text: string, path: string): unknown {
  const errors: ParseError[] = [];
  let parsed: unknown;
  try {
    parsed = parse(text, errors, { allowTrailingComma: true });
  } catch {
    throw invalid(`The credential file ${path} is nested too deeply. ${FORMS}.`);
  }
  if (!errors[0]) return parsed;
  const line = text.slice(0, errors[0].offset).split('\n').length;
  throw invalid(`Line ${line} of the credential file ${path} is not valid JSON. ${FORMS}.`);
}

function fromJson(text: string, path: string): Credential[] {
  const parsed = parseLeniently(text, path);
  const entries: unknown = isRecord(parsed) ? (parsed['credentials'] ?? [parsed]) : parsed;
  return (Array.isArray(entries) ? entries : []).map((entry: unknown) => {
    const { principal, secret = '' } = isRecord(entry) ? entry : {};
    if (typeof principal === 'string' && principal !== '' && typeof secret === 'string') return { principal, secret };
    throw invalid(`The credential file ${path} needs a principal and a secret, both in quotes. ${FORMS}.`);
  });
}

function fromLines(text: string, path: string): Credential[] {
  return text.split('\n').flatMap((line, index) => {
    if (/^\s*(#|$)/.test(line)) return [];
    const [principal, secret, extra] = line.trim().split(/\s+/);
    if (principal && secret && !extra) return [{ principal, secret }];
    throw invalid(`Line ${index + 1} of the credential file ${path} is not two words. ${FORMS}.`);
  });
}

function readCredentialFile(path: string, principal: string | undefined): Credential {
  const text = readUserText(path, 'credential file');
  if (/^[ -]*principal: /m.test(text) && !/^\s*[[{]/.test(text))
    throw invalid(`The credential file ${path} is YAML, which Mesos's tools do not read. ${FORMS}.`);
  const all = /^\s*([[{]|\/[/*])/.test(text) ? fromJson(text, path) : fromLines(text, path);
  if (all.length === 0) throw invalid(`The credential file ${path} holds no credential. ${FORMS}.`);
  const chosen = all.filter((entry) => principal === undefined || entry.principal === principal);
  if (chosen[0] && chosen.length === 1) return chosen[0];
  const names = listSome(all.map((entry) => quote(entry.principal)));
  throw invalid(`The credential file ${path} is for ${names}. Choose one of them with --principal.`);
}

function readSecretFile(path: string): string {
  const secret = readUserText(path, 'secret file').replace(/\n+$/, '');
  if (secret === '' || secret.includes('\n')) throw invalid(`The secret file ${path} must hold one line: the secret.`);
  return secret;
}

function readCredentialTable(path: string, name: string): Credential {
  const table = readToml(path)[name];
  const { principal, secret } = isRecord(table) ? table : {};
  if (typeof principal === 'string' && typeof secret === 'string') return { principal, secret };
  throw invalid(`[${name}] in ${path} needs a principal and a secret, both in quotes.`);
}

export function readCredential(source: CredentialSource): Credential {
  if ('table' in source) return readCredentialTable(source.file, source.table);
  if ('file' in source) return readCredentialFile(source.file, source.principal);
  return {
    principal: source.principal,
    secret: 'secret' in source ? source.secret : readSecretFile(source.secretFile),
  };
}

export const readHeaderFile = (path: string): Record<string, string> =>
  parseHeaderLines(readUserText(path, 'header file').split('\n'));

/** The headers that go with every request to one kind of server. */
export class Identity {
  private loaded: { principal: string | undefined; headers: Record<string, string> } | undefined;

  constructor(
    private readonly source: CredentialSource | undefined,
    private readonly extra: Pick<ConnectionOptions, 'headers' | 'headerFile'>,
  ) {}

  get principal(): string | undefined {
    return (this.loaded ??= this.load()).principal;
  }

  /** The same object until it is renewed. */
  get headers(): Record<string, string> {
    return (this.loaded ??= this.load()).headers;
  }

  /** Reads the files again after a 401, and tells whether that gave something other than what was `refused`. */
  renew(refused: Record<string, string>): boolean {
    if (refused === this.headers) this.loaded = this.load();
    return JSON.stringify(this.headers) !== JSON.stringify(refused);
  }

  /** An `authorization` header of the user's own wins over the credential. */
  private load(): NonNullable<Identity['loaded']> {
    const credential = this.source && readCredential(this.source);
    const { headers = {}, headerFile } = this.extra;
    return {
      principal: credential?.principal,
      headers: {
        ...(credential && { authorization: basicAuthorization(`${credential.principal}:${credential.secret}`) }),
        ...(headerFile !== undefined && readHeaderFile(headerFile)),
        ...checkedHeaders(headers),
      },
    };
  }
}
