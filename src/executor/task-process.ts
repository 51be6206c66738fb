// Starts a job's command, with the stdin and stdout that it would have in a shell.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, openSync, rmSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import type { JobSpec } from '../job/spec.js';
import { toWaitStatus } from '../mesos/exit-codes.js';
import { HIDDEN_PREFIX, OWN_NODE_VARIABLE } from '../messages/executor-start.js';
import type { ProcessTree } from '../system/process-tree.js';
import { scratchPath } from './sandbox.js';

export interface TaskProcess {
  /** Gives the wait status. */
  exited: Promise<number>;
  /** An interactive task has both, and a job with `stdin` the first. */
  stdin?: Writable;
  stdout?: Readable;
}

interface Pipe {
  read: number;
  write: number;
}

/** Node's own pipes are sockets, on which opening /dev/stdin or /dev/stdout fails. They serve where there is no mkfifo. */
function realPipes(length: number): Pipe[] {
  const paths = Array.from({ length }, scratchPath);
  try {
    execFileSync('mkfifo', paths, { stdio: 'ignore' });
  } catch {
    return [];
  }
  return paths.map((path) => {
    // Each end waits in `open` until the other is there.
    const opener = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const pipe = { write: openSync(path, constants.O_WRONLY), read: openSync(path, constants.O_RDONLY) };
    closeSync(opener);
    rmSync(path);
    return pipe;
  });
}

function inputFile(input: string): number {
  const path = scratchPath();
  writeFileSync(path, input);
  const descriptor = openSync(path, 'r');
  rmSync(path);
  return descriptor;
}

export function taskEnvironment(job: JobSpec): NodeJS.ProcessEnv {
  // With the token, a task could speak to the agent as its executor.
  const { MESOS_EXECUTOR_AUTHENTICATION_TOKEN: _token, [OWN_NODE_VARIABLE]: _own, ...own } = process.env;
  const inherited = Object.entries(own).map(
    ([name, value]) => [name.startsWith(HIDDEN_PREFIX) ? name.slice(HIDDEN_PREFIX.length) : name, value] as const,
  );
  return { ...Object.fromEntries(inherited), ...job.env };
}

/** Rejects if the program cannot be started. */
export async function startProcess(job: JobSpec, tree: ProcessTree): Promise<TaskProcess> {
  const [program = '', ...args] = job.cmd === undefined ? (job.args ?? []) : ['/bin/sh', '-c', job.cmd];
  const pipes = job.interactive ? 2 : job.stdin ? 1 : 0;
  const [input, output] = pipes > 0 ? realPipes(pipes) : [];
  const stdio = [
    pipes > 0 ? (input?.read ?? 'pipe') : inputFile(job.input ?? ''),
    pipes > 1 ? (output?.write ?? 'pipe') : 'inherit',
  ] as const;
  const env = { ...taskEnvironment(job), ...tree.environment };
  const child = spawn(program, args, { detached: true, env, stdio: [...stdio, 'inherit'] });
  tree.adopt(child.pid);
  for (const descriptor of stdio) if (typeof descriptor === 'number') closeSync(descriptor);
  const exited = new Promise<number>((resolve) =>
    child.on('exit', (code, signal) => resolve(toWaitStatus(code, signal))),
  );
  await once(child, 'spawn');
  return {
    exited,
    stdin: input ? new Socket({ fd: input.write, readable: false }) : (child.stdin ?? undefined),
    stdout: output ? new Socket({ fd: output.read, writable: false }) : (child.stdout ?? undefined),
  };
}
