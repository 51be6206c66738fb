// The log of a master or an agent, which is a remote file like any other.
import { agent_Call, agent_Response, master_Call, master_Response } from '../../generated/codecs.js';
import { MesosError } from '../../util/errors.js';
import type { MasterConnection } from '../connection.js';
import { readReply } from '../replies.js';
import { encoded } from '../subscription.js';
import { patiently } from './patience.js';
import { pieceOf, READ_BYTES, type Piece } from './remote-file.js';

export const SERVER_LOG = 'log';
/** Each read adds two lines to the log, so it is asked less often than a task's. */
export const SERVER_POLL_MS = 1000;

/** A server logs this with each request, which tells our reads from all other calls. */
const USER_AGENT = 'mesos-ts-logs';
const OWN_READS = new RegExp(
  `^I[\\d :.]+ http\\.cpp:\\d+\\] (?:HTTP POST for .* with User-Agent='${USER_AGENT}'.*|Processing call READ_FILE|Processing READ_FILE call for path '/slave/log')\\n`,
  'gm',
);

/** Where the text has the lines that reading the log put there. Without them, following a log would show little else. */
export const linesAboutReading = (text: string): [from: number, to: number][] =>
  Array.from(text.matchAll(OWN_READS), ({ index, 0: line }) => [index, index + line.length]);

export class ServerLog {
  /** Without an agent, it is the leading master's. */
  constructor(
    private readonly connection: MasterConnection,
    private readonly signal: AbortSignal,
    private readonly agent?: { name: string; url: string },
  ) {}

  /** It starts a sentence. */
  get server(): string {
    return this.agent ? `The agent ${this.agent.name}` : 'The master';
  }

  async read(_file: string, offset: number, length = READ_BYTES): Promise<Piece> {
    try {
      return await patiently(this.server, this.signal, (signal) => this.ask(offset, length, signal));
    } catch (error) {
      if (!(error instanceof MesosError) || (error.status !== 404 && error.status !== 403)) throw error;
      if (error.status === 403) {
        const message = `${this.server} does not let us read its log (HTTP 403). Its ACL access_mesos_logs decides who may.`;
        throw new MesosError('unauthorized', message, { cause: error });
      }
      const why = 'it was started with neither --log_dir nor --external_log_file, or that file is gone';
      const where = 'Look in the journal of its machine, or wherever its stderr goes.';
      throw new MesosError('not_found', `${this.server} serves no log: ${why}. ${where}`, { cause: error });
    }
  }

  private async ask(offset: number, length: number, signal: AbortSignal): Promise<Piece> {
    const { connection, agent } = this;
    const call = {
      type: 'READ_FILE',
      read_file: { path: agent ? '/slave/log' : '/master/log', offset, length },
    } as const;
    const { headers, ...body } = agent ? encoded(connection, agent_Call, call) : encoded(connection, master_Call, call);
    const request = { ...body, headers: { ...headers, 'user-agent': USER_AGENT }, path: '/api/v1', signal };
    if (!agent) {
      const answer = await connection.request({ ...request, repeatable: true });
      return pieceOf(
        (await readReply(answer, (bytes) => connection.encoding.decode(master_Response, bytes), call))?.read_file,
      );
    }
    const url = agent.url.replace(/\/+$/, '');
    const answer = await connection.send({ kind: 'agent', url, identity: connection.agentIdentity }, request);
    return pieceOf(
      (await readReply(answer, (bytes) => connection.encoding.decode(agent_Response, bytes), call))?.read_file,
    );
  }
}
