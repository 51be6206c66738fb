// A task's general check, which reports what it finds and judges nothing.
import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { connect } from 'node:net';
import { isDeepStrictEqual } from 'node:util';
import type { CheckInfo, CheckStatusInfo } from '../../generated/types.js';
import { abortable, MAX_TIMER_MS, sleep } from '../../util/async.js';
import { LOOPBACK } from '../messages.js';
import type { Container } from './container.js';

/** Stands for a check that has no result yet, or that timed out. */
export const emptyCheckStatus = ({ type }: CheckInfo): CheckStatusInfo => ({ type, [type?.toLowerCase() ?? '']: {} });

async function probe(
  { type, command, http, tcp }: CheckInfo,
  container: Container,
  signal: AbortSignal,
): Promise<CheckStatusInfo> {
  if (type === 'COMMAND' && command) {
    const spawned = container.spawn(command.command, 'ignore');
    const status = await abortable(spawned.exited, signal).finally(() => void spawned.destroy());
    return { type, command: status & 0x7f ? {} : { exit_code: status >> 8 } };
  }
  if (type === 'HTTP' && http) {
    const request = get({ host: LOOPBACK, port: http.port, path: http.path, agent: false, signal }).on(
      'error',
      () => {},
    );
    const [{ statusCode }] = (await once(request, 'response').finally(() => request.destroy())) as [IncomingMessage];
    return { type, http: { status_code: statusCode } };
  }
  const socket = connect({ host: LOOPBACK, port: tcp?.port ?? 0 });
  const [outcome] = await Promise.allSettled([once(socket, 'connect', { signal })]);
  socket.destroy();
  return { type, tcp: { succeeded: outcome.status === 'fulfilled' } };
}

export async function watchCheck(
  check: CheckInfo,
  container: Container,
  signal: AbortSignal,
  onChange: (status: CheckStatusInfo) => void,
): Promise<void> {
  const { delay_seconds = 15, interval_seconds = 10, timeout_seconds = 20 } = check;
  let last = emptyCheckStatus(check);
  for (let seconds = delay_seconds; ; seconds = interval_seconds) {
    await sleep(seconds * 1000, signal).catch(() => {});
    if (signal.aborted) return;
    const timeout = AbortSignal.timeout(Math.min(Math.ceil(timeout_seconds * 1000) || Infinity, MAX_TIMER_MS));
    const status = await probe(check, container, AbortSignal.any([signal, timeout])).catch(() =>
      emptyCheckStatus(check),
    );
    if (!signal.aborted && !isDeepStrictEqual(status, last)) onChange((last = status));
  }
}
