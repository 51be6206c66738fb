/** Files are read again after a 401, so that they can be rotated. */
export type CredentialSource =
  /** `principal` chooses from a file that holds several. */
  | { file: string; principal?: string }
  | { principal: string; secretFile: string }
  | { principal: string; secret: string };

export interface TlsOptions {
  caFile?: string;
  certFile?: string;
  keyFile?: string;
  /** Accepts any server certificate. */
  insecure?: boolean;
}

/** How to reach a cluster. It is plain JSON, so that the daemon can store it. */
export interface ConnectionOptions {
  /** `host:port`, `http(s)://…`, several with commas, `master@host:port`, `zk://…` or `file://…`. */
  master: string;
  credential?: CredentialSource;
  /** For agents, where it differs from the master's. */
  agentCredential?: CredentialSource;
  headers?: Record<string, string>;
  tls?: TlsOptions;
  contentType?: 'protobuf' | 'json';
}
