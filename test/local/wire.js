// A bare caller of the cluster's APIs, which does nothing that a test has not asked for.
import { once } from 'node:events';
import { request } from 'node:http';
import { userInfo } from 'node:os';
import { buffer } from 'node:stream/consumers';
import { ENCODINGS } from '../../src/client/encodings.js';
import { RecordDecoder } from '../../src/client/recordio.js';
import * as codecs from '../../src/generated/codecs.js';
import { waitFor } from '../support/wait.js';

export const id = (value) => ({ value });
export const scalar = (name, value, more) => ({ name, type: 'SCALAR', scalar: { value }, ...more });
export const small = () => [scalar('cpus', 0.01), scalar('mem', 32)];
export const amount = (offer, name) => offer.resources.find((resource) => resource.name === name)?.scalar.value;
export const agentUrl = ({ url }) => `http://${url.address.ip}:${url.address.port}`;
export const callOf = (type, body) => ({ type, [type.toLowerCase()]: body });

export async function send(url, { body, ...options } = {}) {
  const [response] = await once(
    request(url, { agent: false, ...options })
      .on('error', () => {})
      .end(body),
    'response',
  );
  return response;
}

export async function get(url, headers) {
  const response = await send(url, { headers });
  const bytes = await buffer(response);
  return { status: response.statusCode, headers: response.headers, bytes, json: () => JSON.parse(bytes) };
}

export class Stream {
  events = [];
  ended = false;
  onEvent = () => {};

  constructor(response, decode) {
    const decoder = new RecordDecoder();
    this.close = () => response.destroy();
    response.on('error', () => {}).on('close', () => (this.ended = true));
    response.on('data', (chunk) => {
      for (const event of decoder.push(chunk).map(decode)) {
        this.events.push(event);
        this.onEvent(event);
      }
    });
  }

  /** Removes and returns the first event of a type, or the first that passes a test. */
  take(what, matches = (event) => event.type === what) {
    return waitFor(what, () => {
      const index = this.events.findIndex(matches);
      return index >= 0 && this.events.splice(index, 1)[0];
    });
  }
}

/** `api` is scheduler, executor, master or agent. */
export async function post(url, api, call, { headers, encoding = 'protobuf' } = {}) {
  const { mediaType, encode, decode } = ENCODINGS[encoding];
  const body = encode(codecs[`${api}_Call`], call);
  const response = await send(url, {
    method: 'POST',
    headers: { 'Content-Type': mediaType, Accept: mediaType, ...headers },
    body,
  });
  const reply = { status: response.statusCode, headers: response.headers };
  const streamed = { SUBSCRIBE: `${api}_Event`, LAUNCH_NESTED_CONTAINER_SESSION: 'agent_ProcessIO' }[call.type];
  if (streamed && reply.status === 200)
    return { ...reply, stream: new Stream(response, (bytes) => decode(codecs[streamed], bytes)) };
  const bytes = await buffer(response);
  const isMessage = reply.status === 200 && bytes.length > 0;
  return isMessage ? { ...reply, ...decode(codecs[`${api}_Response`], bytes) } : { ...reply, text: bytes.toString() };
}

export const askMaster = ({ url }, type, body) => post(`${url}/api/v1`, 'master', callOf(type, body));

export const askAgent = (offer, type, body) => post(`${agentUrl(offer)}/api/v1`, 'agent', callOf(type, body));

export function frameworkInfo({ capabilities = [], ...more } = {}) {
  const types = ['MULTI_ROLE', 'RESERVATION_REFINEMENT', 'PARTITION_AWARE', ...capabilities];
  const info = { user: userInfo().username, name: 'test', roles: ['web'], failover_timeout: 600, checkpoint: true };
  return { ...info, capabilities: types.map((type) => ({ type })), ...more };
}

export class Scheduler {
  acknowledges = true;
  /** The offers that are neither spent nor rescinded. */
  offers = [];

  static async subscribe(cluster, info = frameworkInfo(), { encoding, headers, acknowledges = true, ...wishes } = {}) {
    const url = `${cluster.url}/api/v1/scheduler`;
    const call = { ...callOf('SUBSCRIBE', { framework_info: info, ...wishes }), framework_id: info.id };
    const reply = await post(url, 'scheduler', call, { encoding, headers });
    const options = { encoding, headers: { ...headers, 'Mesos-Stream-Id': reply.headers['mesos-stream-id'] } };
    const scheduler = Object.assign(new Scheduler(), { url, options, acknowledges, stream: reply.stream });
    reply.stream.onEvent = (event) => scheduler.#observe(event);
    for (const event of reply.stream.events) scheduler.#observe(event);
    scheduler.first = await waitFor('a first event', () => reply.stream.events[0]);
    return scheduler;
  }

  #observe({ subscribed, offers, rescind, update }) {
    this.id ??= subscribed?.framework_id;
    this.offers = [...this.offers, ...(offers?.offers ?? [])].filter(
      (offer) => offer.id.value !== rescind?.offer_id.value,
    );
    if (update?.status.uuid && this.acknowledges) this.call('ACKNOWLEDGE', update.status).catch(() => {});
  }

  call(type, body) {
    return post(this.url, 'scheduler', { ...callOf(type, body), framework_id: this.id }, this.options);
  }

  async offer(matches = () => true) {
    const offer = await waitFor('an offer', () => this.offers.find(matches));
    this.offers = this.offers.filter((other) => other !== offer);
    return offer;
  }

  accept(offer, ...operations) {
    return this.call('ACCEPT', { offer_ids: [offer.id], operations, filters: { refuse_seconds: 0 } });
  }

  /** Each task is a name, a shell line and more fields. Returns the offer that was used. */
  async launch(tasks, matches = (offer) => amount(offer, 'disk')) {
    const offer = await this.offer(matches);
    const task_infos = tasks.map(([name, value, more]) => taskInfo(offer, name, value, more));
    await this.accept(offer, callOf('LAUNCH', { task_infos }));
    return offer;
  }

  async start(name, value, more) {
    const offer = await this.launch([[name, value, more]]);
    return { offer, status: await this.update(name, 'TASK_RUNNING') };
  }

  /** Takes the task's first update with that state, or by default with any state but starting and running. */
  async update(name, state) {
    const wanted = (given) => (state ? given === state : !['TASK_STARTING', 'TASK_RUNNING'].includes(given));
    const matches = ({ update }) => update?.status.task_id.value === name && wanted(update.status.state);
    return (await this.stream.take(`${state ?? 'the end'} of ${name}`, matches)).update.status;
  }

  sandbox(executor) {
    return `/frameworks/${this.id.value}/executors/${executor}/runs/latest`;
  }

  async read(offer, executor, file = 'stdout') {
    const { read_file } = await askAgent(offer, 'READ_FILE', { path: `${this.sandbox(executor)}/${file}`, offset: 0 });
    return read_file.data.toString();
  }
}

export function taskInfo({ agent_id }, name, value, more) {
  return { name, task_id: id(name), agent_id, resources: small(), command: { value }, ...more };
}

/** The fields that put a task under echo-executor.js. */
export function underEcho(executorId = 'echo') {
  const command = { shell: false, value: 'node', arguments: ['node', `${import.meta.dirname}/echo-executor.js`] };
  return { command: undefined, executor: { executor_id: id(executorId), resources: small(), command } };
}

export async function echo(scheduler, { agent_id }, text, executorId = 'echo') {
  await scheduler.call('MESSAGE', { agent_id, executor_id: id(executorId), data: Buffer.from(text) });
  return (await scheduler.stream.take('MESSAGE')).message.data.toString();
}

/** What a scheduler may rely on in an update. */
export const gist = ({ state, source, reason }) => [state, source, reason].filter(Boolean).join(' ');
