// The cluster of `--master local`: one for each state folder, with a credential and a port that last.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { LocalFault, LocalOptions, LocalStatus } from '../system/local-control.js';
import { readVersionedJson, writeVersionedJson } from '../system/private-files.js';
import { invalid } from '../util/errors.js';
import { count } from '../util/text.js';
import { newCredential, RunningCluster } from './running-cluster.js';
import { readSettings, type Credential } from './settings.js';

const VERSION = 1;
const MASTERS_REMEMBERED = 100;

/** Lets the daemons of an earlier cluster find this one, and learn from it that their frameworks are over. */
interface Memory {
  port?: number;
  masterIds?: string[];
}

/** Nothing is lost if one of these files is damaged: it is made again. */
function recall<T>(path: string): Partial<T> {
  try {
    return readVersionedJson<T>(path, VERSION) ?? {};
  } catch {
    return {};
  }
}

function lastingCredential(path: string): Credential {
  const { principal, secret } = recall<Credential>(path);
  if (principal && secret) return { principal, secret };
  const credential = newCredential();
  writeVersionedJson(path, VERSION, credential);
  return credential;
}

export class BackgroundCluster {
  private constructor(
    private readonly cluster: RunningCluster,
    private readonly memoryFile: string,
    private readonly credentialFile: string,
  ) {
    this.rememberMaster();
  }

  static async start(folder: string, asked: LocalOptions): Promise<BackgroundCluster> {
    readSettings(asked);
    const [memoryFile, credentialFile] = [join(folder, 'cluster.json'), join(folder, 'credential.json')];
    const { port: lastPort, masterIds } = recall<Memory>(memoryFile);
    rmSync(join(folder, 'agents'), { recursive: true, force: true });
    const options = { ...asked, folder, credential: lastingCredential(credentialFile), formerMasterIds: masterIds };
    const cluster = await RunningCluster.start({ ...options, port: asked.port ?? lastPort }).catch((error: unknown) => {
      if (asked.port !== undefined) throw error;
      return RunningCluster.start(options);
    });
    return new BackgroundCluster(cluster, memoryFile, credentialFile);
  }

  get status(): LocalStatus {
    const { url, agents, credential, settings } = this.cluster;
    const connection = { master: url, ...(credential && { credential: { file: this.credentialFile } }) };
    return { url, pid: process.pid, auth: credential !== undefined, bare: settings.bare, agents, connection };
  }

  requireOptions({ agents, port, auth, bare }: LocalOptions): void {
    const { status } = this;
    const ourPort = this.cluster.master.info.port;
    const differences = [
      agents !== undefined && agents !== status.agents.length && `with ${count(status.agents.length, 'agent')}`,
      port && port !== ourPort && `on port ${ourPort}`,
      auth !== undefined && auth !== status.auth && `${status.auth ? 'with' : 'without'} authentication`,
      bare !== undefined && bare !== status.bare && `${status.bare ? 'without' : 'with'} node on its agents`,
    ].filter(Boolean);
    if (differences.length === 0) return;
    throw invalid(
      `The local cluster is already running, ${differences.join(' and ')}. Run 'mesos-ts local down' first.`,
    );
  }

  /** Returns what happened, in words. */
  async cause(fault: LocalFault, agent = ''): Promise<string> {
    const { cluster } = this;
    if (fault === 'failover') {
      await cluster.failover();
      this.rememberMaster();
      return `A new master leads: ${cluster.master.info.id}.`;
    }
    const { hostname, state } = cluster.machine(agent).status;
    await cluster[fault](agent);
    if (fault === 'lose')
      return `Agent ${hostname} is unreachable. Its tasks keep running. 'mesos-ts local restore ${hostname}' brings it back.`;
    if (fault === 'restart') return `Agent ${hostname} has restarted.`;
    return state === 'unreachable' || state === 'down'
      ? `Agent ${hostname} is back.`
      : `Agent ${hostname} was not lost.`;
  }

  close(): Promise<void> {
    return this.cluster.close();
  }

  private rememberMaster(): void {
    const { id, port } = this.cluster.master.info;
    const masterIds = [...(recall<Memory>(this.memoryFile).masterIds ?? []), id].slice(-MASTERS_REMEMBERED);
    writeVersionedJson(this.memoryFile, VERSION, { port, masterIds });
  }
}
