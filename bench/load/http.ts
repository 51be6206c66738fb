// HTTP/1.1 on a raw socket. node:http would cost more for each call than the clients that are being measured.
import { createServer, type Server, type Socket } from 'node:net';
import protobuf from 'protobufjs/minimal.js';

const ACCEPTED = 'HTTP/1.1 202 Accepted\r\nDate: Thu, 01 Jan 2026 00:00:00 GMT\r\nContent-Length: 0\r\n\r\n';
const END_OF_HEAD = Buffer.from('\r\n\r\n');
const PROTOBUF = 'application/x-protobuf';

export const END_OF_CHUNK = Buffer.from('\r\n');

/** Returns true for a plain 202, and otherwise answers by itself. */
export type Handler = (path: string, body: Buffer, socket: Socket) => boolean;

export const lengthOf = (pieces: Uint8Array[]): number => pieces.reduce((sum, piece) => sum + piece.length, 0);

/** What comes before a message of this length, to make it a field of another. */
export const fieldHead = (field: number, length: number): Uint8Array =>
  protobuf.Writer.create()
    .uint32((field << 3) | 2)
    .uint32(length)
    .finish();

/** A message as one field of another, without copying its pieces. */
export const nested = (field: number, pieces: Uint8Array[]): Uint8Array[] => [
  fieldHead(field, lengthOf(pieces)),
  ...pieces,
];

/** As a real master does, this gives each record an HTTP chunk of its own. */
export function chunkHead(length: number): Buffer {
  const prefix = `${length}\n`;
  return Buffer.from(`${(prefix.length + length).toString(16)}\r\n${prefix}`);
}

export const chunkOf = (pieces: Uint8Array[]): Uint8Array[] => [chunkHead(lengthOf(pieces)), ...pieces, END_OF_CHUNK];

function reply(socket: Socket, status: string, type: string, pieces: Uint8Array[]): void {
  socket.cork();
  socket.write(`HTTP/1.1 ${status}\r\nContent-Type: ${type}\r\nContent-Length: ${lengthOf(pieces)}\r\n\r\n`);
  for (const piece of pieces) socket.write(piece);
  socket.uncork();
}

export const replyProtobuf = (socket: Socket, pieces: Uint8Array[]): void => reply(socket, '200 OK', PROTOBUF, pieces);

export const replyJson = (socket: Socket, value: unknown): void =>
  reply(socket, '200 OK', 'application/json', [Buffer.from(JSON.stringify(value))]);

export const replyNotFound = (socket: Socket): void => reply(socket, '404 Not Found', 'text/plain', []);

/** A figure would mean little if the product had to do without an answer that a real cluster gives. */
export function unanswered(what: string): never {
  throw new Error(`The load generator cannot answer ${what}.`);
}

export function beginStream(socket: Socket): void {
  socket.write(
    `HTTP/1.1 200 OK\r\nContent-Type: ${PROTOBUF}\r\nMesos-Stream-Id: a07347dd-a5e8-4af7-93eb-0c7a12f05a83\r\nTransfer-Encoding: chunked\r\n\r\n`,
  );
}

export function serve(handle: Handler): Server {
  return createServer({ noDelay: true }, (socket) => {
    let unread: Buffer = Buffer.alloc(0);
    socket.on('error', () => {});
    socket.on('data', (data) => {
      const bytes = unread.length > 0 ? Buffer.concat([unread, data]) : data;
      let at = 0;
      let accepted = 0;
      for (let headEnd; (headEnd = bytes.indexOf(END_OF_HEAD, at)) >= 0;) {
        const head = bytes.toString('latin1', at, headEnd);
        const end = headEnd + 4 + Number(/content-length: (\d+)/i.exec(head)?.[1] ?? 0);
        if (end > bytes.length) break;
        if (handle(head.split(' ', 2)[1] ?? '', bytes.subarray(headEnd + 4, end), socket)) accepted++;
        at = end;
      }
      unread = bytes.subarray(at);
      if (accepted > 0) socket.write(ACCEPTED.repeat(accepted), 'latin1');
    });
  });
}
