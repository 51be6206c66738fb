import type { Command } from 'commander';
import { MasterConnection } from '../../client/connection.js';
import { readStoredTarget } from '../../rpc/daemons.js';
import { daemonFolder } from '../../rpc/target.js';
import { MesosError } from '../../util/errors.js';
import { printable } from '../../util/text.js';
import type { Cli } from '../core/cli.js';
import { collect, examples } from '../core/options.js';
import { paintFor } from '../core/style.js';
import { chooseCluster } from '../settings/target.js';
import { failed, type Finding, STEPS } from './finding.js';
import { examine, type Setup } from './steps.js';

const TONES = { ok: 'good', warning: 'warning', failed: 'bad', skipped: 'quiet' } as const;

const titleOf = (step: Finding['step']): string =>
  ({ tls: 'TLS', operator_api: 'operator API' })[step as string] ?? step;

async function readSetup(cli: Cli, roles: string[] | undefined): Promise<[Setup, address: string]> {
  const target = await cli.target();
  const source = cli.io.ui ? 'the UI' : (await chooseCluster(cli.options))?.source;
  // What the framework was started with counts here too, as it does for any other command.
  const options = { ...readStoredTarget(daemonFolder(target))?.connection, ...target.connection };
  const setup = {
    connection: new MasterConnection(options),
    options,
    roles: roles ?? ['*'],
    readOnly: target.readOnly,
    signal: cli.signal,
  };
  return [setup, source ? `${target.cluster}, from ${source}` : target.cluster];
}

async function* findings(cli: Cli, roles: string[] | undefined): AsyncGenerator<Finding, void, void> {
  let setup, address;
  try {
    [setup, address] = await readSetup(cli, roles);
  } catch (error) {
    return yield failed('address', error);
  }
  try {
    yield { step: 'address', result: 'ok', message: address };
    yield* examine(setup);
  } finally {
    await setup.connection.close();
  }
}

async function doctor(cli: Cli, roles: string[] | undefined): Promise<void> {
  const { json, quiet } = cli.options;
  const paint = await paintFor(cli.io.stdout);
  const all: Finding[] = [];
  const show = (finding: Finding): void => {
    const { step, result, message } = finding;
    all.push(finding);
    if (json || quiet) return;
    if (!cli.forPeople) return cli.printRaw([step, result, printable(message)].join('\t'));
    cli.printRaw(`${titleOf(step).padEnd(14)}${paint(TONES[result], result.padEnd(9))}${printable(message)}`.trimEnd());
  };
  for await (const finding of findings(cli, roles)) {
    cli.signal.throwIfAborted();
    show(finding);
  }
  for (const step of STEPS.slice(all.length)) show({ step, result: 'skipped', message: '' });
  if (json) cli.printJson(all.map(({ step, result, message }) => ({ step, result, message })));

  const failure = all.find(({ result }) => result === 'failed');
  if (!failure) return;
  const code = failure.error instanceof MesosError ? failure.error.code : 'failed';
  throw new MesosError(code, `The step '${titleOf(failure.step)}' fails. ${failure.message}`);
}

export function register(program: Command, cli: Cli): void {
  program
    .command('doctor')
    .option('--role <role>', 'a role to try (default: *)', collect)
    .addHelpText('after', examples('doctor', 'doctor -m https://mesos.example.com:5050 --cacert ca.pem --role dev'))
    .action(({ role }: { role?: string[] }) => doctor(cli, role));
}
