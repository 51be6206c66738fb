// Both sides of the handshake by which one build's command replaces another's daemon.
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { daemonFolder } from '../support/home.js';

const line = (frame) => `${JSON.stringify(frame)}\n`;

/** Sends each frame to the socket of the process that owns `folder`, and gives the replies. */
export async function ask(folder, frames) {
  const socket = connect(join(folder, 'socket'));
  const lines = createInterface(socket)[Symbol.asyncIterator]();
  const replies = [];
  try {
    for (const frame of frames) {
      socket.write(line(frame));
      replies.push(JSON.parse((await lines.next()).value));
    }
    return replies;
  } finally {
    socket.destroy();
  }
}

/** Plays a daemon of another build that gives these replies, and runs a command. Gives what the command sent to it. */
export async function requestsOfCommand(home, replies) {
  const requests = [];
  const server = createServer((socket) => {
    createInterface(socket).on('line', (text) => {
      const request = JSON.parse(text);
      socket.write(line({ ...replies[requests.length], id: request.id }));
      if (requests.push(request) < replies.length) return;
      server.close();
      socket.end();
    });
  });
  mkdirSync(daemonFolder(home), { recursive: true });
  await once(server.listen(join(daemonFolder(home), 'socket')), 'listening');
  try {
    await home.cli.ok('jobs');
    return requests;
  } finally {
    server.close();
  }
}
