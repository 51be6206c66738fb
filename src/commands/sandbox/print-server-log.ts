// `master logs` and `agent logs`.
import { linesIn } from '../../client/files/log-lines.js';
import { onlyFile } from '../../client/files/remote-file.js';
import { linesAboutReading, SERVER_LOG, SERVER_POLL_MS, ServerLog } from '../../client/files/server-log.js';
import { WholeLog } from '../../client/files/whole-log.js';
import { sleep } from '../../util/async.js';
import { codeOf, messageOf } from '../../util/errors.js';
import type { Cli } from '../core/cli.js';
import { printedLines } from './line-printer.js';
import { grepOf, noMatch, type LogOptions } from './log-options.js';
import { connect, scoped } from './sandboxes.js';

const FIRST_STEP_BYTES = 32 * 1024;
const STEP_BYTES = 512 * 1024;

async function startOfLastLines(log: WholeLog, count: number): Promise<number> {
  if (count === 0) return log.end;
  for (let to = log.end, step = FIRST_STEP_BYTES; to > log.start; to -= step, step = STEP_BYTES) {
    const lines = (await linesIn(log, to - step, to, linesAboutReading)).filter(({ own }) => own !== undefined);
    const first = lines.at(-count);
    if (first) return first.offset;
    count -= lines.length;
  }
  return log.start;
}

/** Following outlasts a restart of the server and a change of leader. */
async function* piecesOf(
  cli: Cli,
  server: string,
  log: WholeLog,
  options: LogOptions,
): AsyncGenerator<{ data: Buffer }> {
  let at = options.lines === undefined ? log.start : await startOfLastLines(log, options.lines);
  let { start } = log;
  for (let isAway = false; ;) {
    try {
      while (at < log.end) {
        const { from, data } = await log.read(at, Math.max(at, log.start) + STEP_BYTES);
        if (log.start !== start) cli.warn(`${server} has started a new log, which follows from its first line.`);
        start = log.start;
        at = from + data.length;
        yield { data };
      }
      if (!options.follow) return;
      await sleep(SERVER_POLL_MS, cli.signal);
      await log.poll();
      isAway = false;
    } catch (error) {
      cli.signal.throwIfAborted();
      if (!options.follow || codeOf(error) !== 'unreachable') throw error;
      if (!isAway) cli.warn(`${messageOf(error)} Waiting for it.`);
      isAway = true;
      await sleep(SERVER_POLL_MS, cli.signal);
    }
  }
}

/** With no agent, the log is the leading master's. */
export async function printServerLog(cli: Cli, agentName: string | undefined, options: LogOptions): Promise<void> {
  const matches = await grepOf(options);
  const daemon = await cli.daemon();
  await scoped(cli.signal, async (signal) => {
    const agent =
      agentName === undefined ? undefined : await daemon.query('agentAddress', { agent: agentName }, { signal });
    const connection = await connect(daemon, signal);
    const folder = new ServerLog(connection, signal, agent);
    const log = new WholeLog(onlyFile(folder, SERVER_LOG), SERVER_LOG);
    await log.poll();
    const fields = () => (agent ? { agent_id: agent.id, hostname: agent.name } : { leader: connection.leader });
    const keep = (line: Buffer): boolean =>
      matches?.(line) !== false && linesAboutReading(`${line.toString('latin1')}\n`).length === 0;
    let found = false;
    for await (const data of printedLines(cli, piecesOf(cli, folder.server, log, options), { fields, keep })) {
      found = true;
      await cli.write(data);
    }
    if (matches && !found && cli.forPeople) cli.inform(noMatch(options));
  });
}
