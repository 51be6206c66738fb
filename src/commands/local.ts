// The local cluster: starting it, stopping it, and breaking it on purpose.
import type { Command } from 'commander';
import { forgetCluster } from '../rpc/daemons.js';
import {
  ensureLocalCluster,
  findLocalCluster,
  localFault,
  stopLocalCluster,
  type LocalFault,
  type LocalOptions,
  type LocalStatus,
} from '../rpc/local-cluster.js';
import { abortable } from '../util/async.js';
import { MesosError } from '../util/errors.js';
import { count } from '../util/text.js';
import { stateTone } from '../views/tone.js';
import type { Cli } from './core/cli.js';
import { printFields, type Field } from './core/fields.js';
import { examples, wholeNumber } from './core/options.js';

const FAULTS: [fault: LocalFault, description: string, progress: string][] = [
  ['lose', 'Cut an agent off from the master, which marks it unreachable at once.', 'Cutting the agent off…'],
  ['restore', 'Bring a lost agent back, with its tasks.', 'Bringing the agent back…'],
  ['restart', "Restart an agent's process, which takes a few seconds.", 'Restarting the agent…'],
  ['failover', 'Replace the leading master, which takes a few seconds.', 'Electing another master…'],
];

/** The credential is shown by its file, never by its secret. */
function publicStatus({ connection: { credential }, ...status }: LocalStatus) {
  return { ...status, credential_file: credential && 'file' in credential ? credential.file : null };
}

function change<T>(cli: Cli, message: string, work: () => Promise<T>): Promise<T> {
  if (cli.options.readOnly) throw new MesosError('refused', 'This client is read-only, so nothing was done.');
  cli.progress({ message });
  return abortable(work(), cli.signal);
}

async function up(cli: Cli, options: LocalOptions): Promise<void> {
  const wanted = { ...options, auth: options.auth ? undefined : false };
  const status = await change(cli, 'Starting the local cluster…', () => ensureLocalCluster(wanted));
  if (cli.options.json) return cli.printJson(publicStatus(status));
  if (cli.options.quiet || !cli.forPeople) return cli.print(status.url);
  cli.print(`The local cluster is up at ${status.url}, with ${count(status.agents.length, 'agent')}. Try:`);
  cli.print('  mesos-ts -m local                     the UI');
  cli.print('  mesos-ts -m local run -- echo hello   a first task');
  cli.print('  mesos-ts local down                   stop it all');
}

async function down(cli: Cli): Promise<void> {
  if (cli.io.ui) throw new MesosError('invalid', "Leave the UI first, then run 'mesos-ts local down'.");
  const stopped = await change(cli, 'Stopping the local cluster…', async () => {
    await forgetCluster('local');
    return stopLocalCluster();
  });
  const message = stopped
    ? 'The local cluster is down, and all its tasks have ended.'
    : 'The local cluster was not running.';
  const output = { stopped, message };
  cli.report(output);
}

async function showStatus(cli: Cli): Promise<void> {
  const found = await abortable(findLocalCluster(), cli.signal);
  if (!found) throw new MesosError('unreachable', "The local cluster is not running. 'mesos-ts local up' starts it.");
  const status = publicStatus(found);
  if (cli.options.json) return cli.printJson(status);
  if (cli.options.quiet) return cli.print(status.url);
  await printFields(cli, [
    ['url', status.url],
    ['process', status.pid],
    ['credential', status.credential_file ?? 'none needed'],
    ...status.agents.map(({ hostname, state }): Field => ['agent', `${hostname} ${state}`, stateTone(state)]),
  ]);
}

export function register(program: Command, cli: Cli): void {
  const group = program
    .command('local')
    .description('A cluster on this machine, for trying things out: real processes and sandboxes, with no isolation.')
    .addHelpText('after', examples('local up --agents 5', 'local lose a1', 'local down'));

  group
    .command('up')
    .description('Start the local cluster, and return when it is ready.')
    .option('--agents <n>', 'how many agents (default: 3)', wholeNumber)
    .option('--port <port>', "the master's port (default: any free one)", wholeNumber)
    .option('--bare', 'leave node off the PATH of tasks, as on most real agents')
    .option('--no-auth', 'let anyone on this machine run commands as you')
    .addHelpText('after', examples('local up', 'local up --agents 5 --port 5050 --json'))
    .action((options: LocalOptions) => up(cli, options));

  group
    .command('down')
    .description('Stop the local cluster, its tasks, and the daemons that use it.')
    .addHelpText('after', examples('local down'))
    .action(() => down(cli));

  group
    .command('status')
    .description("Show the local cluster's address and agents, or exit with 4 if it is not running.")
    .addHelpText('after', examples('local status --json'))
    .action(() => showStatus(cli));

  for (const [fault, description, progress] of FAULTS) {
    const command = group
      .command(fault)
      .description(description)
      .addHelpText('after', examples(`local ${fault}${fault === 'failover' ? '' : ' a1'}`))
      .action(async () => {
        cli.report({ message: await change(cli, progress, () => localFault(fault, command.args[0])) });
      });
    if (fault !== 'failover') command.argument('<agent>', "an agent's hostname or id");
  }
}
