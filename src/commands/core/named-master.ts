// The target that `--master` or MESOS_MASTER names.
import type { Command } from 'commander';
import { invalid } from '../../mesos/errors.js';
import { canonicalMaster } from '../../mesos/master-address.js';
import type { Target } from '../../rpc/target.js';

export interface GlobalOptions {
  master?: string;
  framework?: string;
  readOnly?: boolean;
}

export function addGlobalOptions(command: Command): void {
  command
    .option('-m, --master <address>', 'the master')
    .option('-F, --framework <name>', "the framework's name")
    .option('--read-only', 'change nothing');
}

export async function resolveTarget(options: GlobalOptions, _forUi: boolean): Promise<Target> {
  const { master = process.env['MESOS_MASTER'], framework = 'mesos-ts', readOnly = false } = options;
  if (!master) throw invalid('Name a master with --master.');
  return { cluster: canonicalMaster(master), connection: { master }, framework, readOnly };
}
