// A conversation between two message channels, as the frames that pass between them.
import { MessageChannel } from '../support/library.js';

/** Small, in several chunks, empty, and refused. */
export const MESSAGES = [
  { text: 'héllo', id: 'first', inReplyTo: 'earlier' },
  { text: 'a message in three chunks', as: 'in/notes.txt', chunkBytes: 10 },
  { text: '' },
  { text: 'unwanted' },
];

/** Sends the messages one after another. Gives how each ended. */
export async function sendAll(channel) {
  const endings = [];
  for (const { text, ...options } of MESSAGES) {
    endings.push(
      await channel.send(text, options).then(
        () => 'confirmed',
        ({ code }) => code,
      ),
    );
  }
  return endings;
}

export function receiver(transmit) {
  const received = [];
  function onMessage({ data, ...labels }) {
    const text = Buffer.from(data).toString();
    if (text === 'unwanted') throw new Error('No, thank you.');
    received.push(JSON.parse(JSON.stringify({ text, ...labels })));
  }
  return { received, channel: new MessageChannel({ transmit, onMessage }) };
}

export async function conversation() {
  const frames = [];
  const pass = (from, to) => async (frame) => {
    frames.push({ from, base64: Buffer.from(frame).toString('base64') });
    setImmediate(() => to().receive(frame));
  };
  const { received, channel } = receiver(pass('receiver', () => sender));
  const sender = new MessageChannel({ transmit: pass('sender', () => channel), resendMs: 60_000 });
  const endings = await sendAll(sender);
  for (const end of [sender, channel]) end.close();
  return { frames, received, endings };
}
