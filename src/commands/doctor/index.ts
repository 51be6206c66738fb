import type { Command } from 'commander';
import { MasterConnection } from '../../client/connection.js';
import { readStoredTarget } from '../../rpc/daemons.js';
import { daemonFolder } from '../../rpc/target.js';
import { MesosError } from '../../util/errors.js';
import { printable } from '../../util/text.js';
import type { CommandContext } from '../core/cli.js';
import { collect, examples } from '../core/options.js';
import { paintFor } from '../core/style.js';
import { chooseCluster } from '../settings/target.js';
import { examine, failed, type Finding, type Patient, STEPS } from './steps.js';

const TONES = { ok: 'good', warning: 'warning', failed: 'bad', skipped: 'quiet' } as const;

const titleOf = (step: Finding['step']): string =>
  ({ tls: 'TLS', operator_api: 'operator API' })[step as string] ?? step;

async function admit(context: CommandContext, roles: string[] | undefined): Promise<[Patient, address: string]> {
  const target = await context.target();
  const source = context.io.ui ? 'the UI' : (await chooseCluster(context.options))?.source;
  // What the framework was started with counts here too, as it does for any other command.
  const options = { ...readStoredTarget(daemonFolder(target))?.connection, ...target.connection };
  const patient = {
    connection: new MasterConnection(options),
    options,
    roles: roles ?? ['*'],
    readOnly: target.readOnly,
    signal: context.signal,
  };
  return [patient, source ? `${target.cluster}, from ${source}` : target.cluster];
}

async function* findings(context: CommandContext, roles: string[] | undefined): AsyncGenerator<Finding, void, void> {
  let patient, address;
  try {
    [patient, address] = await admit(context, roles);
  } catch (error) {
    return yield failed('address', error);
  }
  try {
    yield { step: 'address', result: 'ok', message: address };
    yield* examine(patient);
  } finally {
    await patient.connection.close();
  }
}

async function doctor(context: CommandContext, roles: string[] | undefined): Promise<void> {
  const { json, quiet } = context.options;
  const paint = await paintFor(context.io.stdout);
  const all: Finding[] = [];
  const show = (finding: Finding): void => {
    const { step, result, message } = finding;
    all.push(finding);
    if (json || quiet) return;
    if (!context.forPeople) return context.printRaw([step, result, printable(message)].join('\t'));
    context.printRaw(
      `${titleOf(step).padEnd(14)}${paint(TONES[result], result.padEnd(9))}${printable(message)}`.trimEnd(),
    );
  };
  for await (const finding of findings(context, roles)) {
    context.signal.throwIfAborted();
    show(finding);
  }
  for (const step of STEPS.slice(all.length)) show({ step, result: 'skipped', message: '' });
  if (json) context.printJson(all.map(({ step, result, message }) => ({ step, result, message })));

  const failure = all.find(({ result }) => result === 'failed');
  if (!failure) return;
  const code = failure.error instanceof MesosError ? failure.error.code : 'failed';
  throw new MesosError(code, `The step '${titleOf(failure.step)}' fails. ${failure.message}`);
}

export function register(program: Command, context: CommandContext): void {
  program
    .command('doctor')
    .option('--role <role>', 'a role to try (default: *)', collect)
    .addHelpText('after', examples('doctor', 'doctor -m https://mesos.example.com:5050 --cacert ca.pem --role dev'))
    .action(({ role }: { role?: string[] }) => doctor(context, role));
}
