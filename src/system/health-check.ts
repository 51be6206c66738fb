// Runs a task's health check as Mesos's own executors do.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { connect } from 'node:net';
import type { CommandInfo, HealthCheck, NetworkInfo } from '../generated/types.js';
import { MAX_TIMER_MS, sleep } from '../util/async.js';
import { ProcessTree } from './process-tree.js';

export interface HealthWatch {
  /** The task's environment and folder, for a COMMAND check. */
  env: NodeJS.ProcessEnv;
  cwd?: string;
  signal: AbortSignal;
  /** For each failure, and for a success that is the first or follows a failure. `fatal` asks for the task to be killed. */
  onHealth(healthy: boolean, fatal: boolean): void;
}

/** As in curl, which Mesos runs with -L. */
const MAX_REDIRECTS = 50;

const loopback = (protocol: NetworkInfo.Protocol | undefined): string => (protocol === 'IPv6' ? '::1' : '127.0.0.1');

async function probeCommand(command: CommandInfo, { env, cwd }: HealthWatch, signal: AbortSignal): Promise<boolean> {
  const { shell = true, value = '', arguments: [argv0, ...args] = [] } = command;
  const variables = (command.environment?.variables ?? []).map(({ name, value }) => [name, value] as const);
  const tree = new ProcessTree();
  const options = {
    cwd,
    detached: true,
    stdio: 'ignore',
    env: { ...env, ...Object.fromEntries(variables), ...tree.environment },
  } as const;
  const child = shell ? spawn('/bin/sh', ['-c', value], options) : spawn(value, args, { ...options, argv0 });
  tree.adopt(child.pid);
  try {
    await once(child, 'exit', { signal });
    return child.exitCode === 0;
  } finally {
    await tree.kill();
  }
}

async function responseOf(url: URL, signal: AbortSignal): Promise<IncomingMessage> {
  const { get } = url.protocol === 'https:' ? await import('node:https') : await import('node:http');
  // No certificate is made out to the loopback address.
  const request = get(url, { agent: false, rejectUnauthorized: false, signal }).on('error', () => {});
  try {
    return ((await once(request, 'response')) as [IncomingMessage])[0];
  } finally {
    request.destroy();
  }
}

async function probeHttp(
  { scheme = 'http', port, path = '/', protocol }: HealthCheck.HTTPCheckInfo,
  signal: AbortSignal,
): Promise<boolean> {
  let url = new URL(`${scheme}://${protocol === 'IPv6' ? '[::1]' : '127.0.0.1'}:${port}${path}`);
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const { statusCode = 0, headers } = await responseOf(url, signal);
    if (statusCode < 300 || statusCode >= 400 || !headers.location) return statusCode >= 200 && statusCode < 400;
    url = new URL(headers.location, url);
  }
  return false;
}

async function probeTcp({ port, protocol }: HealthCheck.TCPCheckInfo, signal: AbortSignal): Promise<boolean> {
  const socket = connect({ host: loopback(protocol), port });
  try {
    await once(socket, 'connect', { signal });
    return true;
  } finally {
    socket.destroy();
  }
}

async function probe({ command, http, tcp, timeout_seconds = 20 }: HealthCheck, watch: HealthWatch): Promise<boolean> {
  const attempt = new AbortController();
  const abort = (): void => attempt.abort();
  const timer = setTimeout(abort, Math.min(timeout_seconds * 1000 || Infinity, MAX_TIMER_MS));
  watch.signal.addEventListener('abort', abort);
  try {
    if (command) return await probeCommand(command, watch, attempt.signal);
    if (http) return await probeHttp(http, attempt.signal);
    return tcp !== undefined && (await probeTcp(tcp, attempt.signal));
  } catch {
    return false;
  } finally {
    clearTimeout(timer);
    watch.signal.removeEventListener('abort', abort);
  }
}

/** Resolves when `signal` fires, or after a fatal failure. With `consecutive_failures` at 0, none is fatal. */
export async function watchHealth(check: HealthCheck, watch: HealthWatch): Promise<void> {
  const { delay_seconds = 15, interval_seconds = 10, grace_period_seconds = 10, consecutive_failures = 3 } = check;
  const graceEndsAt = performance.now() + grace_period_seconds * 1000;
  let everHealthy = false;
  let failures = 0;
  for (let waitSeconds = delay_seconds; ; waitSeconds = interval_seconds) {
    await sleep(waitSeconds * 1000, watch.signal).catch(() => {});
    const healthy = !watch.signal.aborted && (await probe(check, watch));
    if (watch.signal.aborted) return;
    if (healthy) {
      if (!everHealthy || failures > 0) watch.onHealth(true, false);
      [everHealthy, failures] = [true, 0];
    } else if (everHealthy || performance.now() > graceEndsAt) {
      const fatal = ++failures === consecutive_failures;
      watch.onHealth(false, fatal);
      if (fatal) return;
    }
  }
}
