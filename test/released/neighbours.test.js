// A release's daemon, command or executor may still be running beside today's.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { hostname } from 'node:os';
import { test } from 'node:test';
import { isAlive, waitFor } from '../support/wait.js';
import { receiver, sendAll } from './observe/frames.js';
import { ask, requestsOfCommand } from './observe/handshake.js';
import { loadProto } from './observe/proto.js';
import { anonymous, daemonFolder, frameworkFiles, hash, restoredHome } from './support/home.js';
import { decodeJob, encodeJob, isChannelFrame, MessageChannel } from './support/library.js';
import { assertHolds, assertListed, fieldsOf, releases } from './support/releases.js';

const Frame = loadProto().lookupType('mesos_ts.Frame');
const [MAGIC_BYTES, HEAD_BYTES] = [5, 13];
const contentOf = (frame) => Frame.toObject(Frame.decode(frame.subarray(HEAD_BYTES)), { longs: Number, bytes: String });

/** Each end chooses a name at random, so a recorded frame needs the live end's name, and then a new checksum. */
function renamed(frame, field, name) {
  const recorded = contentOf(frame)[field];
  if (!recorded) return frame;
  const body = Buffer.from(frame.subarray(HEAD_BYTES).toString('latin1').replace(recorded, name), 'latin1');
  const checksum = createHash('sha256')
    .update(body)
    .digest()
    .subarray(0, HEAD_BYTES - MAGIC_BYTES);
  return Buffer.concat([frame.subarray(0, MAGIC_BYTES), checksum, body]);
}

for (const release of releases()) {
  const { name, json } = release;
  const { requests, replies } = json('handshake.json');
  const conversation = json('frames.json');
  const framesFrom = (end) =>
    conversation.frames.flatMap(({ from, base64 }) => (from === end ? [Buffer.from(base64, 'base64')] : []));

  /** Plays the release's end to a live one, frame by frame as recorded. The live end must say what the release's said. */
  async function replay(live, liveEnd, sent, ownName) {
    const expected = framesFrom(liveEnd);
    let heard = 0;
    for (const { from, base64 } of conversation.frames) {
      const frame = Buffer.from(base64, 'base64');
      assert.ok(isChannelFrame(frame));
      if (from === liveEnd) await waitFor(`frame ${++heard} of the ${liveEnd}`, () => sent.length >= heard);
      else live.receive(heard > 0 ? renamed(frame, ownName, contentOf(sent[0])[ownName]) : frame);
    }
    const said = (frames) =>
      frames.map((frame) => ({
        head: frame.subarray(0, MAGIC_BYTES).toString('hex'),
        ...contentOf(frame),
        [ownName]: 'own',
      }));
    assertHolds(said(sent), said(expected));
    for (const frame of sent)
      assert.deepEqual(renamed(frame, ownName, contentOf(frame)[ownName]), frame, 'its checksum');
  }

  async function open(t) {
    const home = await restoredHome(release, frameworkFiles());
    t.after(home.close);
    return home;
  }

  test(`${name}: today's command replaces its daemon`, async (t) => {
    const home = await open(t);
    const sent = JSON.parse(anonymous(JSON.stringify(await requestsOfCommand(home, replies)), home));
    const [hello, handOver] = requests;
    assertHolds(sent, [
      { method: 'hello', params: { target: hello.params.target } },
      { method: 'handOver', params: handOver.params },
    ]);
    assertListed({ hello: fieldsOf(sent[0]) }, { hello: fieldsOf(hello) });
  });

  test(`${name}: its command's hello and handOver end today's daemon`, async (t) => {
    const home = await open(t);
    const { pid } = await home.cli.json('status');
    const [welcome, farewell] = await ask(daemonFolder(home), requests);
    assertListed({ welcome: fieldsOf(welcome) }, { welcome: fieldsOf(replies[0]) });
    assertHolds([welcome, farewell], [{ id: requests[0].id, output: { pid, subscribed: true } }, replies[1]]);
    await waitFor('the daemon to end', () => !isAlive(pid));
  });

  test(`${name}: the label mesos-ts.daemon has the value by which its daemon marked the framework`, async (t) => {
    const home = await open(t);
    home.master.takesSchedulers = true;
    await home.cli.ok('start');
    const { labels } = (await home.master.called('SUBSCRIBE')).framework_info.labels;
    const mark = labels.find(({ key }) => key === 'mesos-ts.daemon');
    assert.equal(mark?.value, hash(`${hostname()}\n${daemonFolder(home)}`));
  });

  test(`${name}: a task's data decodes to its job, and the job encodes to the bytes that its executor reads`, () => {
    for (const { job, base64 } of json('task-data.json').jobs) {
      assert.deepEqual(decodeJob(Buffer.from(base64, 'base64')), job);
      assert.equal(encodeJob(job).toString('base64'), base64);
    }
  });

  test(`${name}: today's channel takes its messages, and answers as it did`, async (t) => {
    const sent = [];
    const { channel, received } = receiver(async (frame) => void sent.push(Buffer.from(frame)));
    t.after(() => channel.close());
    await replay(channel, 'receiver', sent, 'token');
    assertHolds(received, conversation.received);
  });

  test(`${name}: today's channel sends as it did, and takes its receipts`, async (t) => {
    const sent = [];
    const channel = new MessageChannel({
      transmit: async (frame) => void sent.push(Buffer.from(frame)),
      resendMs: 60_000,
    });
    t.after(() => channel.close());
    const endings = sendAll(channel);
    await replay(channel, 'sender', sent, 'stream');
    assert.deepEqual(await endings, conversation.endings);
  });
}
