// HTTP/1.1 on a raw socket. node:http would cost more for each call than the clients that are being measured.
import { createServer } from 'node:net';

const ACCEPTED = 'HTTP/1.1 202 Accepted\r\nDate: Thu, 01 Jan 2026 00:00:00 GMT\r\nContent-Length: 0\r\n\r\n';
const END_OF_HEAD = Buffer.from('\r\n\r\n');
const CRLF = Buffer.from('\r\n');

export const PROTOBUF = 'application/x-protobuf';

/** As a real master does, this gives each record an HTTP chunk of its own. */
export function chunkOf(...pieces) {
  const length = pieces.reduce((sum, piece) => sum + piece.length, 0);
  const prefix = `${length}\n`;
  return [Buffer.from(`${(prefix.length + length).toString(16)}\r\n${prefix}`), ...pieces, CRLF];
}

export function reply(socket, type, body) {
  socket.write(`HTTP/1.1 200 OK\r\nContent-Type: ${type}\r\nContent-Length: ${body.length}\r\n\r\n`);
  socket.write(body);
}

export function beginStream(socket) {
  socket.write(
    `HTTP/1.1 200 OK\r\nContent-Type: ${PROTOBUF}\r\nMesos-Stream-Id: a07347dd-a5e8-4af7-93eb-0c7a12f05a83\r\nTransfer-Encoding: chunked\r\n\r\n`,
  );
}

/** `handle(path, body, socket)` returns true for a plain 202, and otherwise answers by itself. */
export function serve(handle) {
  return createServer({ noDelay: true }, (socket) => {
    let unread = Buffer.alloc(0);
    socket.on('error', () => {});
    socket.on('data', (data) => {
      const bytes = unread.length > 0 ? Buffer.concat([unread, data]) : data;
      let at = 0;
      let accepted = 0;
      for (let headEnd; (headEnd = bytes.indexOf(END_OF_HEAD, at)) >= 0;) {
        const head = bytes.latin1Slice(at, headEnd);
        const end = headEnd + 4 + Number(/content-length: (\d+)/i.exec(head)?.[1] ?? 0);
        if (end > bytes.length) break;
        if (handle(head.split(' ', 2)[1], bytes.subarray(headEnd + 4, end), socket)) accepted++;
        at = end;
      }
      unread = bytes.subarray(at);
      if (accepted > 0) socket.write(ACCEPTED.repeat(accepted), 'latin1');
    });
  });
}
