// The real CLI and daemon on the local cluster, in a home of their own.
import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Build } from './plan.js';
import { ENV, run, scratch } from './processes.js';

export interface Local {
  home: string;
  env: NodeJS.ProcessEnv;
  cli: (...args: string[]) => Promise<string>;
}

export async function withLocalCluster<T>(build: Build, work: (local: Local) => Promise<T>): Promise<T> {
  const home = mkdtempSync(join(scratch, 'home-'));
  const env = { ...ENV, MESOS_TS_HOME: home, MESOS_MASTER: 'local' };
  const cli = async (...args: string[]): Promise<string> => (await run([...build.command, ...args], env)).trim();
  try {
    return await work({ home, env, cli });
  } finally {
    await cli('local', 'down');
    rmSync(home, { recursive: true, force: true });
  }
}
