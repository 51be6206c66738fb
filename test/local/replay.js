// Plays the callers' side of a recording of a real Mesos against a cluster of ours, and compares the answers.
import assert from 'node:assert/strict';
import { userInfo } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseJson, stringifyJson } from '../../src/mesos/json.js';
import { fromJson } from '../../src/mesos/schema-check.js';
import { readRecording } from '../support/recordings.js';
import { waitFor } from '../support/wait.js';
import { post, Scheduler } from './wire.js';

const IDS = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}(-[SO]?\d+)?/g;
const VARYING = ['timestamp', 'uuid', 'container_status', 'unreachable_time', 'url'];
/** Offers are matched as they are used. */
const SKIPPED = ['OFFERS', 'HEARTBEAT', 'RESCIND', 'AGENT_ADDED'];
/** A recorded pause may be what lets a task set a trap, or a timeout pass. */
const LONGEST_PAUSE_MS = 1500;

/** What must be equal: all but ids, times, and the order of resources in a message. */
function essence({ type, subscribed, task_added, framework_added, framework_removed, ...rest }) {
  if (subscribed || framework_removed) return { type };
  if (task_added) return { type, task: task_added.task.task_id, state: task_added.task.state };
  if (framework_added) return { type, active: framework_added.framework.active };
  return JSON.parse(stringifyJson({ type, ...rest }), (key, value) => {
    if (VARYING.includes(key)) return 'present';
    if (typeof value !== 'string') return value;
    return value
      .replaceAll(IDS, 'ID')
      .replace(/; on agent .*/, '')
      .replace(/Agent \S+ removed/, 'Agent removed')
      .replace(/(?<=available ).*/, (list) => list.split('; ').toSorted().join('; '));
  });
}

const subjectOf = ({ type, update, task_updated, task_added }) =>
  `${type} ${(update?.status ?? task_updated?.status ?? task_added?.task)?.task_id.value ?? ''}`;

class Replay {
  callers = new Map();
  /** From recorded ids, hostnames and uuids to ours. */
  names = new Map();
  recordedOffers = new Map();

  constructor(cluster, encoding) {
    Object.assign(this, { cluster, encoding });
    this.freeAgents = cluster.agents;
  }

  translate(message) {
    const text = stringifyJson(message).replaceAll(/"([^"]*)"/g, (whole, word) =>
      this.names.has(word) ? `"${this.names.get(word)}"` : whole,
    );
    return parseJson(
      text
        .replaceAll('"user":"root"', `"user":"${userInfo().username}"`)
        .replaceAll(/"ip":"[^"]*"/g, '"ip":"127.0.0.1"'),
    );
  }

  noteOffers({ offers = [] }, who) {
    for (const offer of offers) {
      this.recordedOffers.set(offer.id.value, { ...offer, who });
      if (this.names.has(offer.agent_id.value)) continue;
      const agent = this.freeAgents.shift();
      this.names.set(offer.agent_id.value, agent.id).set(offer.hostname, agent.hostname);
    }
  }

  /** Our offers may be cut differently, so all that we hold on the agent stand for the recorded one. */
  async findOffers(recordedIds) {
    const found = [];
    for (const { value } of recordedIds) {
      const recorded = this.recordedOffers.get(value) ?? { ours: [{ value }] };
      if (!recorded.ours) {
        const scheduler = this.callers.get(recorded.who);
        const isThere = ({ agent_id }) => agent_id.value === this.names.get(recorded.agent_id.value);
        const kinds = (offers) =>
          new Set(
            offers.flatMap(({ resources }) =>
              resources.map(({ name, disk, reservations }) => `${name} ${!disk} ${!reservations}`),
            ),
          );
        await waitFor(`an offer like ${value}`, async () => {
          for (const rival of this.callers.values()) {
            const inTheWay = rival === scheduler ? undefined : rival.offers?.find(isThere);
            if (inTheWay) await rival.accept(await rival.offer((offer) => offer === inTheWay));
          }
          return [...kinds([recorded])].every((kind) => kinds(scheduler.offers.filter(isThere)).has(kind));
        });
        recorded.ours = scheduler.offers.filter(isThere).map(({ id }) => id);
        scheduler.offers = scheduler.offers.filter((offer) => !isThere(offer));
      }
      found.push(...recorded.ours);
    }
    return found;
  }

  async call(who, recorded) {
    const { encoding, cluster } = this;
    const call = fromJson(who === 'operator' ? 'master.Call' : 'scheduler.Call', this.translate(recorded));
    const body = call[call.type.toLowerCase()];
    if (who === 'operator') {
      const reply = await post(`${cluster.url}/api/v1`, 'master', call, { encoding });
      if (reply.stream) this.callers.set(who, reply);
      return reply.status;
    }
    if (call.type === 'SUBSCRIBE') {
      const { framework_info, ...wishes } = body;
      this.callers.set(
        who,
        await Scheduler.subscribe(cluster, framework_info, { encoding, acknowledges: false, ...wishes }),
      );
      return 200;
    }
    if (body?.offer_ids) body.offer_ids = await this.findOffers(body.offer_ids);
    return (await this.callers.get(who).call(call.type, body)).status;
  }

  /** Waits until the master has noticed. */
  async disconnection(who) {
    const caller = this.callers.get(who);
    if (caller.id)
      await waitFor(`${who} to be disconnected`, async () => (await caller.call('REQUEST', {})).status !== 202);
  }

  async expect(who, recorded) {
    if (recorded.offers) this.noteOffers(recorded.offers, who);
    if (SKIPPED.includes(recorded.type)) return;
    const subject = subjectOf(recorded);
    const ours = await this.callers
      .get(who)
      .stream.take(`${subject} for ${who}`, (event) => subjectOf(event) === subject);
    assert.deepEqual(
      essence(ours),
      essence(fromJson(who === 'operator' ? 'master.Event' : 'scheduler.Event', recorded)),
    );
    const plain = parseJson(stringifyJson(ours));
    for (const nameIn of [
      (event) => event.subscribed?.framework_id?.value,
      (event) => event.update?.status.uuid,
      (event) => event.update_operation_status?.status.uuid?.value,
      (event) => event.inverse_offers?.inverse_offers[0].id.value,
    ]) {
      if (nameIn(recorded)) this.names.set(nameIn(recorded), nameIn(plain));
    }
  }
}

/** `onNote` acts out what the recording's notes describe. */
export async function replay(cluster, name, { encoding = 'protobuf', onNote } = {}) {
  const session = new Replay(cluster, encoding);
  const lines = readRecording(name);
  // A caller that closed its stream just before another subscribed noticed it only afterwards.
  for (const [index, line] of lines.entries()) {
    const before = lines[index - 1];
    if (line.kind === 'closed' && before.kind === 'call' && before.message.type === 'SUBSCRIBE')
      lines.splice(index - 1, 2, line, before);
  }
  const unanswered = [];
  const closed = new Set();
  for (const [index, { ms, who, kind, message, status, text }] of lines.entries()) {
    if (kind === 'call' || kind === 'note') await sleep(Math.min(ms - (lines[index - 1]?.ms ?? ms), LONGEST_PAUSE_MS));
    if (kind === 'call') {
      if (message.type === 'SUBSCRIBE') closed.delete(who);
      unanswered.push({ who, type: message.type, ours: await session.call(who, message) });
    }
    if (kind === 'reply') {
      const [{ type, ours }] = unanswered.splice(
        unanswered.findIndex((call) => call.who === who),
        1,
      );
      const racedWithClosing = closed.has(who) && type === 'ACKNOWLEDGE';
      if (!racedWithClosing) assert.equal(ours, status, `${type} by ${who} at ${ms} ms`);
    }
    if (kind === 'event') await session.expect(who, message);
    if (kind === 'note') await onNote(text);
    if (kind === 'closed' && !lines.slice(index).some((line) => line.who === who && line.kind === 'event')) {
      closed.add(who);
      session.callers.get(who).stream.close();
      await session.disconnection(who);
    }
  }
  const surplus = [...session.callers.values()]
    .flatMap(({ stream }) => stream.events)
    .filter(({ type }) => ['UPDATE', 'FAILURE', 'ERROR'].includes(type));
  assert.deepEqual(surplus, []);
}
