// Looking into a running daemon or UI, through programs/probe.cjs: the size of its heap, and CPU profiles.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import type { Profiler } from 'node:inspector';
import { join } from 'node:path';
import { waitFor } from '../test/support/wait.js';
import { saveProfile } from './profile.js';

export const WITH_PROBE = {
  NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, 'programs/probe.cjs'))}`,
};

async function ask(home: string, pid: number, request: 'heap' | 'startProfile' | 'endProfile'): Promise<unknown> {
  const file = join(home, `probe-${pid}`);
  rmSync(`${file}.answer`, { force: true });
  writeFileSync(file, request);
  process.kill(pid, 'SIGUSR2');
  await waitFor(`the probe's ${request}`, () => existsSync(`${file}.answer`));
  return JSON.parse(readFileSync(`${file}.answer`, 'utf8'));
}

/** After a garbage collection. */
export const heapMegabytes = async (home: string, pid: number): Promise<number> =>
  Number(await ask(home, pid, 'heap')) / 1e6;

/** Takes a profile of each process while `work` lasts, and saves it as `stem` followed by the process's name. */
export async function profileOf<T>(
  home: string,
  pids: Record<string, number>,
  stem: string,
  work: () => Promise<T>,
): Promise<T> {
  for (const pid of Object.values(pids)) await ask(home, pid, 'startProfile');
  const result = await work();
  for (const [name, pid] of Object.entries(pids))
    saveProfile(`${stem}-${name}`, (await ask(home, pid, 'endProfile')) as Profiler.Profile);
  return result;
}

/** The same for a program that `work` starts with these variables, from its start to its end. */
export async function profileOfStart(stem: string, work: (env: NodeJS.ProcessEnv) => Promise<unknown>): Promise<void> {
  const file = `${stem}.cpuprofile`;
  await work({ ...WITH_PROBE, PROFILE_OF_START: file });
  saveProfile(stem, JSON.parse(readFileSync(file, 'utf8')) as Profiler.Profile);
}
