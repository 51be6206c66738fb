// Reads a principal and its secret in the forms that Mesos's tools take. No error quotes a file's text.
import type { CredentialSource } from '../mesos/connection.js';
import { invalid } from '../mesos/errors.js';
import { isRecord } from '../mesos/json.js';
import { listSome, quote } from '../mesos/text.js';
import { readUserText } from '../system/user-files.js';
import { basicAuthorization } from './http/proxy.js';

export interface Credential {
  principal: string;
  secret: string;
}

const FORMS = `Write {"principal": "…", "secret": "…"}, or one line with the principal, a space and the secret`;

function fromJson(text: string, path: string): Credential[] {
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
  } catch {
    throw invalid(`The credential file ${path} is not valid JSON. ${FORMS}.`);
  }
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
  const all = /^\s*[[{]/.test(text) ? fromJson(text, path) : fromLines(text, path);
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

export function readCredential(source: CredentialSource): Credential {
  if ('file' in source) return readCredentialFile(source.file, source.principal);
  return {
    principal: source.principal,
    secret: 'secret' in source ? source.secret : readSecretFile(source.secretFile),
  };
}

/** The headers that go with every request to one kind of server. */
export class Identity {
  private credential: Credential | undefined;
  private prepared: Record<string, string> | undefined;

  constructor(
    private readonly source: CredentialSource | undefined,
    private readonly extraHeaders: Record<string, string>,
  ) {}

  get principal(): string | undefined {
    return this.source && (this.credential ??= readCredential(this.source)).principal;
  }

  /** The same object until the credential changes. An `authorization` header of the user's own wins. */
  get headers(): Record<string, string> {
    return (this.prepared ??= { ...this.authorization(), ...this.extraHeaders });
  }

  /** Reads the files again after a 401, and tells whether that gave something other than what was `refused`. */
  renew(refused: Record<string, string>): boolean {
    if (this.source && refused === this.prepared) {
      this.credential = readCredential(this.source);
      this.prepared = undefined;
    }
    return this.headers['authorization'] !== refused['authorization'];
  }

  private authorization(): Record<string, string> {
    const { principal } = this;
    return principal ? { authorization: basicAuthorization(`${principal}:${this.credential?.secret}`) } : {};
  }
}
