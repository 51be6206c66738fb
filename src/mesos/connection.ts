/** Files are read again after a 401, so that they can be rotated. */
export type CredentialSource =
  /** JSON, or lines of `principal secret`. `principal` chooses from a file that holds several. */
  | { file: string; principal?: string }
  /** A table in the Mesos CLI's config.toml. */
  | { file: string; table: 'master' | 'agent' }
  | { principal: string; secretFile: string }
  | { principal: string; secret: string };

export interface TlsOptions {
  /** Or a folder of certificates. */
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
  /** More headers, as lines of `Name: value`. It is read again after a 401, so that a token can be renewed. */
  headerFile?: string;
  /** With this, an address that names no scheme means https. */
  tls?: TlsOptions;
  /** Makes agents be reached by https, with these settings on top of `tls`. */
  agentTls?: TlsOptions;
  /** `http` is for plain agents under a master that uses TLS. By default, agents have the master's scheme. */
  agentScheme?: 'http' | 'https';
  /** Where agents are, with `{id}`, `{hostname}`, `{ip}` and `{port}` for each one's own: `https://gateway/agent/{id}`. */
  agentUrl?: string;
  contentType?: 'protobuf' | 'json';
}
