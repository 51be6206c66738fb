// Reads a call and writes its answer, in either encoding.
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { ENCODINGS, type Encoding } from '../../client/encodings.js';
import { frameRecord } from '../../client/recordio.js';
import type { MessageType } from '../../generated/runtime.js';
import { stringifyJson } from '../../mesos/json.js';
import { messageOf } from '../../util/errors.js';
import { dropUnknownNames } from './known-names.js';
import { badRequest, Refusal, type Exchange } from './server.js';

const MAX_BODY_BYTES = 256 * 2 ** 20;
const BY_PREFERENCE = [ENCODINGS.json, ENCODINGS.protobuf];
const MEDIA_TYPES = BY_PREFERENCE.map(({ mediaType }) => mediaType);

export function requireMethod({ request }: Exchange, method: string): void {
  if (request.method === method) return;
  const text = `405 Method Not Allowed. Expecting one of { '${method}' }, but received '${request.method}'`;
  throw new Refusal(405, text, { Allow: method });
}

export function sentEncoding({ request }: Exchange, header = 'Content-Type'): Encoding {
  const given = request.headers[header.toLowerCase()];
  if (given === undefined) throw badRequest(`Expecting '${header}' to be present`);
  const encoding = BY_PREFERENCE.find(({ mediaType }) => mediaType === given);
  if (!encoding) throw new Refusal(415, `Expecting '${header}' of ${MEDIA_TYPES.join(' or ')}`);
  return encoding;
}

export function accepts({ request }: Exchange, mediaType: string, header = 'Accept'): boolean {
  const ranges = String(request.headers[header.toLowerCase()] ?? '*/*')
    .replaceAll(' ', '')
    .split(',');
  for (const candidate of [mediaType, 'application/*', '*/*']) {
    const range = ranges.find((text) => text.split(';')[0]?.toLowerCase() === candidate);
    if (range) return !/;q=0(\.0*)?(;|$)/.test(range);
  }
  return false;
}

/** JSON where both will do, whatever the call was written in. */
export function acceptedEncoding(exchange: Exchange, header = 'Accept'): Encoding {
  const encoding = BY_PREFERENCE.find(({ mediaType }) => accepts(exchange, mediaType, header));
  if (!encoding) throw new Refusal(406, `Expecting '${header}' to allow '${MEDIA_TYPES.join("' or '")}'`);
  return encoding;
}

async function readBody(request: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    length += chunk.length;
    if (length <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  if (length > MAX_BODY_BYTES) throw new Refusal(413, 'The local cluster takes calls of up to 256 MiB');
  return Buffer.concat(chunks);
}

export function decodeCall<T>(encoding: Encoding, type: MessageType<T>, bytes: Uint8Array): T {
  try {
    const call = encoding.decode(type, bytes);
    if (encoding === ENCODINGS.protobuf) return call;
    // What is taken in one encoding must be fit to pass on in the other.
    dropUnknownNames(type.name, call);
    return type.decode(type.encode(call));
  } catch (error) {
    throw badRequest(`Failed to parse body into Call protobuf: ${messageOf(error)}`);
  }
}

export async function readCall<T>(exchange: Exchange, type: MessageType<T>): Promise<T> {
  requireMethod(exchange, 'POST');
  return decodeCall(sentEncoding(exchange), type, await readBody(exchange.request));
}

/** Makes the function that gives the part of a call that its type requires. `api` is as Mesos's refusals name it. */
export const partOf =
  (api: 'master' | 'agent' | 'scheduler' | 'Executor') =>
  <Call extends object, Field extends keyof Call & string>(call: Call, field: Field): NonNullable<Call[Field]> => {
    const value = call[field];
    if (value === undefined || value === null)
      throw badRequest(`Failed to validate ${api}::Call: Expecting '${field}' to be present`);
    return value;
  };

export function replyEmpty({ response }: Exchange, status: number): void {
  response.writeHead(status, { 'Content-Length': 0 }).end();
}

function replyBytes({ response }: Exchange, mediaType: string, body: Buffer): void {
  response.writeHead(200, { 'Content-Type': mediaType, 'Content-Length': body.length }).end(body);
}

export function replyMessage<T>(exchange: Exchange, type: MessageType<T>, message: T): void {
  const encoding = acceptedEncoding(exchange);
  // Mesos's JSON has no empty lists or maps, and a trip through protobuf drops ours.
  const sent = encoding === ENCODINGS.json ? type.decode(type.encode(message)) : message;
  replyBytes(exchange, encoding.mediaType, encoding.encode(type, sent));
}

export function replyJson(exchange: Exchange, value: unknown): void {
  replyBytes(exchange, ENCODINGS.json.mediaType, Buffer.from(stringifyJson(value)));
}

/** An endless RecordIO answer. */
export class EventStream<T> {
  private readonly response: ServerResponse;
  /** Resolves when either side has ended it. */
  readonly closed: Promise<void>;

  constructor(
    exchange: Exchange,
    private readonly type: MessageType<T>,
    headers: OutgoingHttpHeaders = {},
    private readonly encoding = acceptedEncoding(exchange),
  ) {
    this.response = exchange.response.writeHead(200, { 'Content-Type': encoding.mediaType, ...headers });
    this.response.flushHeaders();
    this.closed = exchange.request.socket.destroyed
      ? Promise.resolve()
      : new Promise((resolve) => this.response.once('close', resolve));
  }

  /** Returns false when the reader has fallen behind. */
  send(event: T): boolean {
    if (this.response.writableEnded || this.response.destroyed) return true;
    return this.response.write(frameRecord(this.encoding.encode(this.type, event)));
  }

  repeat(event: T, everyMs: number): void {
    const timer = setInterval(() => this.send(event), everyMs);
    void this.closed.then(() => clearInterval(timer));
  }

  end(): void {
    this.response.end();
  }
}
