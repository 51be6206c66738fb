// Which cluster and framework a command means: from its flags, a context, the environment or Mesos's own files.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { type Command, Option } from 'commander';
import type { ConnectionOptions } from '../../mesos/connection.js';
import { canonicalMaster } from '../../mesos/master-address.js';
import { daemonFolder, type Target } from '../../rpc/target.js';
import { followMasterFile } from '../../system/master-file.js';
import { invalid } from '../../util/errors.js';
import { quote } from '../../util/text.js';
import { chosenContext } from './contexts.js';
import { absoluteMaster, connectionSettings, overriding, type Settings, withLibprocessTls } from './settings.js';

export interface GlobalOptions extends Settings {
  context?: string;
}

/** A cluster's address with what belongs to it. */
export interface Choice {
  /** Where the address came from, in words. */
  source: string;
  settings: Settings & { master: string };
  /** The name of the context that gave them. */
  context?: string;
  /** From the file that gave the address. */
  inherited?: Omit<ConnectionOptions, 'master'>;
}

const LOCAL = 'local';
const SYSTEM_MASTER_FILE = '/etc/mesos/zk';

export function addGlobalOptions(command: Command): void {
  command
    .option('-m, --master <address>', 'host:port, https://…, several with commas, zk://…, file://…, or local')
    .option('-F, --framework <name>', "the framework's name (default: $MESOS_TS_FRAMEWORK, or mesos-ts)")
    .option('--context <name>', 'a named cluster from the config file')
    .option('--read-only', 'change nothing, register no framework and hold no offer')
    .option('--credential <file>', 'a principal and its secret, as JSON or as one line')
    .option('--principal <name>', 'who to be, with --secret-file or an Authorization --header')
    .option('--secret-file <file>', "a file that holds the principal's secret")
    .option('--agent-credential <file>', "a credential for agents, if not the master's")
    .option('--agent-url <template>', 'where agents are: a URL with {id}, {hostname}, {ip} or {port}')
    .option('--header <header>', "'Name: value', or @FILE, to send with every request", addTo)
    .option('--cacert <file>', "the CA that signed the cluster's certificates")
    .option('--cert <file>', 'a TLS client certificate')
    .option('--key <file>', "the client certificate's key")
    .option('--insecure', 'accept any TLS certificate')
    .addOption(new Option('--content-type <type>', 'the encoding on the wire').choices(['protobuf', 'json']));
}

const addTo = (value: string, earlier: string[] = []): string[] => [...earlier, value];

async function readCliConfig(): Promise<{ path: string; found: Partial<ConnectionOptions> }> {
  const named = process.env['MESOS_CLI_CONFIG'];
  const path = resolve(named || join(homedir(), '.mesos/config.toml'));
  if (!named && !existsSync(path)) return { path, found: {} };
  return { path, found: (await import('./mesos-cli-config.js')).readMesosCliConfig(path) };
}

/** The Mesos CLI's credentials go only to the master that they were written for. */
async function inheritedBy(address: string): Promise<Choice['inherited']> {
  if (address === LOCAL) return undefined;
  try {
    const { master, ...inherited } = (await readCliConfig()).found;
    return master && canonicalMaster(master) === canonicalMaster(followMasterFile(address)) ? inherited : undefined;
  } catch {
    // Another tool's broken file must not block a master that was named without it.
    return undefined;
  }
}

export async function chooseCluster({ context, ...flags }: GlobalOptions): Promise<Choice | undefined> {
  const from = (source: string, master: string): Choice => ({ source, settings: { ...flags, master } });
  const named = flags.master ?? (process.env['MESOS_MASTER'] || undefined);
  if (context === undefined && named !== undefined) {
    return {
      ...from(flags.master === undefined ? 'MESOS_MASTER' : '--master', named),
      inherited: await inheritedBy(named),
    };
  }
  const chosen = await chosenContext(context);
  if (chosen) {
    const [name, settings] = chosen;
    return { source: `the context ${quote(name)}`, settings: overriding(settings, flags), context: name };
  }
  const { path, found } = await readCliConfig();
  const { master, ...inherited } = found;
  if (master !== undefined) return { ...from(path, master), inherited };
  return existsSync(SYSTEM_MASTER_FILE) ? from(SYSTEM_MASTER_FILE, `file://${SYSTEM_MASTER_FILE}`) : undefined;
}

export interface ResolveOptions {
  /** False for a command that only looks for a running daemon. */
  startLocal?: boolean;
  /** Takes the notice that `local` is used because no master is named. */
  notify?: (line: string) => void;
}

/** With no master named, a subcommand must not start a cluster on a laptop and run there by surprise. */
async function localConnection(
  chosen: boolean,
  { startLocal = true, notify }: ResolveOptions,
): Promise<ConnectionOptions | undefined> {
  const { ensureLocalCluster, findLocalCluster } = await import('../../rpc/local-cluster.js');
  const running = await findLocalCluster();
  if (chosen) return (running ?? (startLocal ? await ensureLocalCluster() : undefined))?.connection;
  if (!running) {
    throw invalid("No master is named. Pass --master HOST:5050, set MESOS_MASTER, or try '--master local'.");
  }
  notify?.('No master is named, so this uses the local cluster.');
  return running.connection;
}

/** A daemon may outlive the local cluster. One that has stored nothing does not run, so no address is needed. */
async function lastLocalConnection(framework: string): Promise<ConnectionOptions> {
  const { readStoredTarget } = await import('../../rpc/daemons.js');
  return readStoredTarget(daemonFolder({ cluster: LOCAL, framework }))?.connection ?? { master: LOCAL };
}

function frameworkName(options: GlobalOptions, settings: Settings): string {
  const inEnvironment = process.env['MESOS_TS_FRAMEWORK'] || undefined;
  const [first, second] = options.context ? [settings.framework, inEnvironment] : [inEnvironment, settings.framework];
  const name = options.framework ?? first ?? second ?? 'mesos-ts';
  if (/^\s*$|[\x00-\x1f\x7f-\x9f]/.test(name))
    throw invalid(`${quote(name)} cannot be a framework's name: it is blank, or not text.`);
  return name;
}

export const resolveTarget = async (options: GlobalOptions, forUi: boolean, how?: ResolveOptions): Promise<Target> =>
  targetOf(await chooseCluster(options), options, forUi, how);

export async function targetOf(
  choice: Choice | undefined,
  options: GlobalOptions,
  forUi: boolean,
  how: ResolveOptions = {},
): Promise<Target> {
  const settings = choice?.settings ?? { ...options, master: LOCAL };
  const identity = {
    framework: frameworkName(options, settings),
    readOnly: settings.readOnly ?? false,
    ...(settings.ask && { ask: true }),
    ...(settings.principal && { principal: settings.principal }),
  };
  const given = await connectionSettings(settings);
  if (settings.master.trim() === LOCAL) {
    const local =
      (await localConnection(forUi || choice !== undefined, how)) ?? (await lastLocalConnection(identity.framework));
    return { ...identity, cluster: LOCAL, connection: { ...local, ...given } };
  }
  const master = absoluteMaster(settings.master);
  const { inherited } = choice ?? {};
  const tls = (inherited?.tls ?? given.tls) && { tls: { ...inherited?.tls, ...given.tls } };
  return {
    ...identity,
    cluster: canonicalMaster(followMasterFile(master)),
    connection: withLibprocessTls({ master, ...inherited, ...given, ...tls }, process.env),
  };
}
