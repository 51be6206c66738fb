// Starting and stopping the daemon.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import {
  isRuntimeUri,
  NO_RUNTIME,
  OWN_RUNTIME,
  runtimeExtension,
  type FrameworkSettings,
} from '../rpc/framework-settings.js';
import { abortable } from '../util/async.js';
import { invalid } from '../util/errors.js';
import type { Cli } from './core/cli.js';
import { collect, duration, examples, reader, wholeNumber } from './core/options.js';

interface StartOptions {
  role?: string[];
  user?: string;
  failoverTimeout?: number;
  hold?: number;
  maxOffers?: number;
  executorUri?: string;
  executorRuntime?: string;
  frameworkId?: string;
  force?: boolean;
  update?: boolean;
  foreground?: boolean;
}

function parseRuntime(text: string): string {
  if (text === OWN_RUNTIME || text === NO_RUNTIME) return text;
  if (!runtimeExtension(text))
    throw invalid('Name an archive of Node.js that ends in .tar.gz, .tar.xz, .tgz or .tar, or say auto or none.');
  if (isRuntimeUri(text)) return text;
  if (!statSync(text, { throwIfNoEntry: false })?.isFile()) throw invalid(`There is no file ${text}.`);
  // The daemon has another working folder.
  return resolve(text);
}

async function start(cli: Cli, options: StartOptions): Promise<void> {
  const { frameworkId, force, update } = options;
  const settings: Partial<FrameworkSettings> = {
    roles: options.role?.flatMap((roles) => roles.split(',')),
    user: options.user,
    failoverTimeoutMs: options.failoverTimeout,
    holdMs: options.hold,
    maxOffers: options.maxOffers,
    executorUri: options.executorUri,
    executorRuntime: options.executorRuntime,
  };
  const input = { settings, update, frameworkId, force };
  if (options.foreground) return (await import('./foreground.js')).runInForeground(cli, input);
  if (update) await cli.attach({ ...(await cli.target()), update });
  cli.progress({ message: 'Subscribing…' });
  const output = await cli.act('start', input);
  cli.report(output, [output.framework_id]);
}

async function stop(cli: Cli): Promise<void> {
  const daemon = await cli.daemonIfRunning();
  if (!daemon) return cli.report({ message: 'The daemon is not running.' });
  daemon.onLinkState = () => {};
  const output = await cli.act('stop', null);
  await abortable(daemon.daemonGone, cli.signal);
  cli.report(output);
}

export function register(program: Command, cli: Cli): void {
  program
    .command('start')
    .description('Start the daemon and subscribe. The framework keeps these settings, so give them only once.')
    .option('--role <role>', 'a role to take offers for (repeatable; default: *)', collect)
    .option('--user <user>', 'the user that tasks run as (default: you)')
    .option('--failover-timeout <duration>', 'how long tasks outlive a stopped daemon (default: 1w)', duration)
    .option('--hold <duration>', 'how long an offer is held (default: 30s)', duration)
    .option('--max-offers <n>', 'how many offers are held at once (default: 8)', wholeNumber)
    .option('--executor-uri <uri>', 'where agents fetch the built-in executor, if they cannot reach this machine')
    .option(
      '--executor-runtime <archive>',
      "the Node.js for agents that have none: a URL, a file, none, or auto for this machine's (default: auto)",
      reader(parseRuntime),
    )
    .option('--foreground', 'be the daemon, until SIGTERM: for systemd or a container')
    .option('--update', 'change the stored settings, even of a live framework')
    .option('--framework-id <framework>', "take over an orphaned framework's tasks (asks first)")
    .option('--force', 'take it over, or back, even though another scheduler is connected')
    .addHelpText(
      'after',
      examples(
        'start --master zk://zk1:2181/mesos --role batch',
        'start --foreground',
        'start --update --role batch --role web',
        '-F rescue start --framework-id 8f6a…-0003',
      ),
    )
    .action((options: StartOptions) => start(cli, options));

  program
    .command('stop')
    .description('Stop the daemon. Tasks run on until the failover timeout passes; any later command resumes.')
    .addHelpText('after', examples('stop'))
    .action(() => stop(cli));
}
