import type { MasterConnection } from '../client/connection.js';
import { patiently } from '../client/files/patience.js';
import { OperatorClient } from '../client/operator-client.js';
import { formatDuration } from '../mesos/durations.js';
import { codeOf } from '../util/errors.js';
import { timeOrNull, type Time } from '../util/time.js';
import type { Cli } from './core/cli.js';
import { printFields } from './core/fields.js';
import { connect, scoped } from './sandbox/sandboxes.js';

/** Times are in seconds. `/state` has these names. */
interface Told {
  id?: string;
  hostname?: string;
  version?: string;
  start_time?: number;
  elected_time?: number;
}

async function ask(connection: MasterConnection, signal: AbortSignal): Promise<Told> {
  const operator = new OperatorClient(connection);
  try {
    const reply = await patiently('The master', signal, (limit) =>
      operator.call({ type: 'GET_MASTER' }, { signal: limit }),
    );
    return { ...reply?.get_master?.master_info, ...reply?.get_master };
  } catch (error) {
    if (codeOf(error) !== 'unauthorized') throw error;
    // The operator API may be closed to us while the read-only endpoints are open.
    return (await operator.getJson('/state', { signal }).catch(() => Promise.reject(error))) as Told;
  }
}

const timeOf = (seconds: number | undefined): Time | null => timeOrNull(seconds && Math.round(seconds * 1000));
const secondsSince = (time: Time): number => Math.max(0, Math.round((Date.now() - Date.parse(time)) / 1000));

export async function printMasterInfo(cli: Cli): Promise<void> {
  const daemon = await cli.daemon();
  const { leader = null, told } = await scoped(cli.signal, async (signal) => {
    const connection = await connect(daemon, signal);
    return { told: await ask(connection, signal), leader: connection.leader };
  });
  const { id = null, hostname = null, version = null } = told;
  const [started_at, elected_at] = [timeOf(told.start_time), timeOf(told.elected_time)];
  const uptime_seconds = started_at === null ? null : secondsSince(started_at);
  if (cli.options.json) return cli.printJson({ leader, id, hostname, version, started_at, uptime_seconds, elected_at });
  if (cli.options.quiet) return cli.print(leader ?? '');
  const ago = elected_at && cli.forPeople ? ` (${formatDuration(secondsSince(elected_at) * 1000)} ago)` : '';
  await printFields(cli, [
    ['Leader', leader],
    ['Hostname', hostname],
    ['Id', id],
    ['Version', version],
    ['Uptime', uptime_seconds === null ? null : formatDuration(uptime_seconds * 1000)],
    ['Elected', elected_at && elected_at + ago],
  ]);
}
