// ~/.mesos/config.toml, which the Python `mesos` CLI reads.
import type { ConnectionOptions, CredentialSource, TlsOptions } from '../../mesos/connection.js';
import { isRecord } from '../../mesos/json.js';
import { readToml } from '../../system/toml-files.js';
import { invalid } from '../../util/errors.js';

type Table = Record<string, unknown>;

const tableOf = (value: unknown): Table => (isRecord(value) ? value : {});

function masterOf({ address, zookeeper }: Table, path: string): string | undefined {
  if (address !== undefined && zookeeper !== undefined) {
    throw invalid(`[master] in ${path} has both an address and a zookeeper table. Keep one.`);
  }
  if (zookeeper === undefined) {
    if (address === undefined || typeof address === 'string') return address;
    throw invalid(`The address of [master] in ${path} must be in quotes, as in "10.0.0.1:5050".`);
  }
  const { addresses, path: node } = tableOf(zookeeper);
  if (Array.isArray(addresses) && typeof node === 'string')
    return `zk://${addresses.join(',')}/${node.replace(/^\//, '')}`;
  throw invalid(`[master.zookeeper] in ${path} needs addresses = ["host:2181"] and path = "/mesos".`);
}

const tlsOf = ({ ssl, ssl_verify }: Table): TlsOptions =>
  ssl === true && ssl_verify === false ? { insecure: true } : {};

/** Secrets stay in the file: the result only points at them. */
export function readMesosCliConfig(path: string): Partial<ConnectionOptions> {
  const config = readToml(path);
  const [master, agent] = [tableOf(config['master']), tableOf(config['agent'])];
  const credential = (table: 'master' | 'agent'): CredentialSource => ({ file: path, table });
  return {
    master: masterOf(master, path),
    ...('principal' in master && { credential: credential('master') }),
    ...('principal' in agent && { agentCredential: credential('agent') }),
    ...(master['ssl'] === true && { tls: tlsOf(master) }),
    ...(agent['ssl'] === true && { agentTls: tlsOf(agent) }),
    ...(agent['ssl'] === false && { agentScheme: 'http' as const }),
  };
}
