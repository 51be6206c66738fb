// A container's input and output carried over HTTP: those of a command run inside a task, or of a task's terminal.
import { RecordDecoder } from '../../client/recordio.js';
import { agent_Call, agent_ProcessIO } from '../../generated/codecs.js';
import type { agent as api } from '../../generated/types.js';
import { toNanoseconds } from '../../mesos/durations.js';
import { messageOf } from '../../util/errors.js';
import { within } from '../../util/within.js';
import { acceptedEncoding, accepts, decodeCall, EventStream, partOf, replyEmpty, sentEncoding } from '../http/calls.js';
import { badRequest, Refusal, type Exchange } from '../http/server.js';
import type { Agent } from './agent.js';
import type { Container } from './container.js';
import { findContainer, nestIn } from './containers-api.js';
import { spawnAttachable, switchboardOf, type Switchboard } from './switchboard.js';
import { resizeTerminal } from './terminal.js';

const part = partOf('agent');

export const RECORDIO = 'application/recordio';

const HEARTBEAT_MS = 30_000;
const MAX_INPUT_RECORD_BYTES = 64 * 2 ** 20;
/** How long the answer to an input stream waits for the caller to end it, once the command has ended. */
const INPUT_END_MS = 1000;

/** Older callers ask for the records' own type, and not for RecordIO. */
function outputStream(exchange: Exchange): () => EventStream<api.ProcessIO> {
  const isPlain = ['application/json', 'application/x-protobuf'].some((type) => accepts(exchange, type));
  const isFramed = !isPlain && accepts(exchange, RECORDIO);
  const encoding = acceptedEncoding(exchange, isFramed ? 'Message-Accept' : 'Accept');
  const headers = isFramed ? { 'Content-Type': RECORDIO, 'Message-Content-Type': encoding.mediaType } : {};
  return () => new EventStream(exchange, agent_ProcessIO, headers, encoding);
}

/** Sends what the container writes from now on, until it has ended. */
function relay(exchange: Exchange, stream: EventStream<api.ProcessIO>, container: Container): void {
  const { outputs, drained } = switchboardOf(container);
  for (const [type, output] of outputs) {
    const send = (data: Buffer): unknown => stream.send({ type: 'DATA', data: { type, data } }) || output.pause();
    output.on('data', send);
    exchange.response.on('drain', () => output.resume());
    void stream.closed.then(() => output.off('data', send).resume());
  }
  stream.repeat(
    { type: 'CONTROL', control: { type: 'HEARTBEAT', heartbeat: { interval: toNanoseconds(HEARTBEAT_MS) } } },
    HEARTBEAT_MS,
  );
  void Promise.all([drained, container.ended]).then(() => stream.end());
}

export function launchSession(agent: Agent, exchange: Exchange, call: api.Call.LaunchNestedContainerSession): void {
  const openStream = outputStream(exchange);
  const container = nestIn(agent, call);
  const stream = openStream();
  const { main, outputs } = spawnAttachable(container, call.command ?? {}, call.container?.tty_info, (line) =>
    stream.send({ type: 'DATA', data: { type: 'STDERR', data: Buffer.from(line) } }),
  );
  container.follow(main);
  relay(exchange, stream, container);
  void stream.closed.then(async () => {
    await container.destroy();
    for (const [, output] of outputs) output.destroy();
  });
}

export function attachOutput(agent: Agent, exchange: Exchange, call: api.Call.AttachContainerOutput): void {
  const openStream = outputStream(exchange);
  const container = findContainer(agent, call.container_id);
  // A refusal must come before the stream's headers.
  switchboardOf(container);
  relay(exchange, openStream(), container);
  exchange.response.flushHeaders();
}

async function* inputCalls(exchange: Exchange): AsyncGenerator<api.Call.AttachContainerInput, void> {
  const encoding = sentEncoding(exchange, 'Message-Content-Type');
  const decoder = new RecordDecoder(MAX_INPUT_RECORD_BYTES);
  const split = (chunk: Buffer): Buffer[] => {
    try {
      return decoder.push(chunk);
    } catch (error) {
      throw badRequest(messageOf(error));
    }
  };
  for await (const chunk of exchange.request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    for (const record of split(chunk)) {
      const call = decodeCall(encoding, agent_Call, record);
      if (call.type !== 'ATTACH_CONTAINER_INPUT')
        throw new Refusal(415, `Streaming 'Content-Type' ${RECORDIO} is not supported for ${call.type} call`);
      yield part(call, 'attach_container_input');
    }
  }
}

async function feed(
  calls: AsyncIterable<api.Call.AttachContainerInput>,
  { stdin, terminalFile }: Switchboard,
  ended: AbortSignal,
): Promise<void> {
  for await (const call of calls) {
    const { data, control } = part(call, 'process_io');
    const size = control?.tty_info?.window_size;
    if (size && terminalFile) await resizeTerminal(terminalFile, size, ended);
    if (!data || !stdin?.writable) continue;
    // An empty record is the end of input, which a terminal has a key for.
    if (data.data?.length) await new Promise((resolve) => stdin.write(data.data, resolve));
    else if (!terminalFile) stdin.end();
  }
}

export async function attachInput(agent: Agent, exchange: Exchange): Promise<void> {
  const calls = inputCalls(exchange);
  const { value: first } = await calls.next();
  if (first?.type !== 'CONTAINER_ID') throw badRequest("Expecting 'attach_container_input.type' to be CONTAINER_ID");
  const container = findContainer(agent, part(first, 'container_id'));
  const session = switchboardOf(container);
  if (session.hasInput) throw new Refusal(409, 'Multiple input connections are not allowed');
  session.hasInput = true;
  const fed = feed(calls, session, container.signal).finally(() => (session.hasInput = false));
  await Promise.race([fed, container.ended.then(() => within(INPUT_END_MS, fed))]);
  replyEmpty(exchange, 200);
}
