// Starts the cluster's processes, and keeps a record on disk by which they can be ended even if we are killed.
import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import type { CommandInfo } from '../../generated/types.js';
import { findProcess } from '../../system/process-table.js';
import { ProcessTree } from '../../system/process-tree.js';
import { messageOf } from '../../util/errors.js';

export interface Spawned {
  /** Absent if the program could not be started. */
  child: ChildProcess | undefined;
  tree: ProcessTree;
  /** The root's wait status. */
  exited: Promise<number>;
  /** Ends the whole tree, and drops its record. */
  destroy(): Promise<void>;
}

export const SIGKILL = constants.signals.SIGKILL;

/** What Mesos's launcher exits with when it cannot run a program. */
const CANNOT_EXECUTE = 1 << 8;

const SIGNAL_WORDS: Record<number, string> = {
  1: 'Hangup',
  2: 'Interrupt',
  3: 'Quit',
  4: 'Illegal instruction',
  6: 'Aborted',
  8: 'Floating point exception',
  9: 'Killed',
  11: 'Segmentation fault',
  13: 'Broken pipe',
  14: 'Alarm clock',
  15: 'Terminated',
  [constants.signals.SIGBUS]: 'Bus error',
  [constants.signals.SIGUSR1]: 'User defined signal 1',
  [constants.signals.SIGUSR2]: 'User defined signal 2',
};

export function describeExit(waitStatus: number): string {
  const signal = waitStatus & 0x7f;
  if (signal === 0) return `exited with status ${waitStatus >> 8}`;
  return `terminated with signal ${SIGNAL_WORDS[signal] ?? `Unknown signal ${signal}`}`;
}

export const variablesOf = (command: CommandInfo | undefined): Record<string, string> =>
  Object.fromEntries(
    (command?.environment?.variables ?? []).map(({ name, value, secret }) => [
      name,
      value ?? Buffer.from(secret?.value?.data ?? []).toString(),
    ]),
  );

const groups = new Set<number>();

/** For a host program that exits without closing its clusters, and cannot wait. */
function killGroups(): void {
  for (const pid of groups) {
    try {
      process.kill(-pid, 'SIGKILL');
    } catch {
      // It has just ended.
    }
  }
}

function killAtExit(pid: number): void {
  if (groups.size === 0) process.on('exit', killGroups);
  groups.add(pid);
}

function spareAtExit(pid: number): void {
  if (groups.delete(pid) && groups.size === 0) process.off('exit', killGroups);
}

export class Processes {
  constructor(private readonly folder: string) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  }

  /** Ends what an earlier cluster in the same folder left running. */
  async sweep(): Promise<void> {
    const sweeps = readdirSync(this.folder).map(async (id) => {
      const identity = readFileSync(join(this.folder, id), 'utf8');
      const [tree, pid] = [new ProcessTree(id), Number.parseInt(identity, 10)];
      if (pid > 0 && findProcess(pid)?.identity === identity) tree.adopt(pid);
      await tree.kill();
      rmSync(join(this.folder, id), { force: true });
    });
    await Promise.all(sweeps);
  }

  spawn(command: CommandInfo, options: SpawnOptions, complain: (line: string) => void): Spawned {
    const { shell = true, value = '', arguments: given = [] } = command;
    const [program, argv0, ...args] = shell ? ['/bin/sh', 'sh', '-c', value] : [value, ...given];
    const tree = new ProcessTree();
    const record = join(this.folder, tree.id);
    let child: ChildProcess | undefined;

    const exited = new Promise<number>((resolve, reject) => {
      writeFileSync(record, '');
      const started = spawn(program, args, {
        ...options,
        argv0,
        env: { ...options.env, ...tree.environment },
        detached: true,
      });
      started
        .on('error', reject)
        .on('exit', (code, signal) => resolve(signal ? constants.signals[signal] : (code ?? 0) << 8));
      if (started.pid === undefined) return;
      child = started;
      killAtExit(started.pid);
      tree.adopt(started.pid);
      writeFileSync(record, findProcess(started.pid)?.identity ?? '');
    }).catch((error: unknown) => {
      const why = messageOf(error).endsWith('ENOENT') ? 'No such file or directory' : messageOf(error);
      complain(`Failed to execute '${program}': ${why}\n`);
      return CANNOT_EXECUTE;
    });

    const destroy = async (): Promise<void> => {
      await tree.kill();
      if (child?.pid) spareAtExit(child.pid);
      rmSync(record, { force: true });
    };
    return { child, tree, exited, destroy };
  }
}
