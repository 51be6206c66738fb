// Decodes the master's longest answers a slice at a time, so that acknowledgements never wait for one.
import { setImmediate as nextTurn } from 'node:timers/promises';
import * as codecs from '../generated/codecs.js';
import type { MessageType } from '../generated/runtime.js';
import type { master } from '../generated/types.js';
import { mapSliced } from '../util/sliced.js';
import { splitField } from './fields.js';
import { PartsReader } from './parts-reader.js';

type Decode = (answer: Buffer) => Promise<master.Response>;

const FIELDS = { get_agents: 10, get_frameworks: 11, get_executors: 12, list: 1, offers: 7 };

const decodeEach = <T>(pieces: Buffer[], type: MessageType<T>): Promise<T[]> =>
  mapSliced(pieces, (piece) => type.decodeLean(piece));

/** The items of a section's first list, and the rest of the section. */
function listIn(answer: Buffer, section: number): { pieces: Buffer[]; rest: Buffer } | undefined {
  const [bytes] = splitField(answer, section).pieces;
  return bytes && splitField(bytes, FIELDS.list);
}

async function decodeFramework(bytes: Buffer): Promise<master.Response.GetFrameworks.Framework> {
  const { pieces, rest } = splitField(bytes, FIELDS.offers);
  const framework = codecs.master_Response_GetFrameworks_Framework.decodeLean(rest);
  return { ...framework, offers: await decodeEach(pieces, codecs.Offer) };
}

/** The longest answer by far, and asked for whenever an agent comes or goes, so it is decoded as it arrives. */
export async function readAgents(answer: AsyncIterable<Buffer[]>): Promise<master.Response> {
  const response: master.Response = {};
  const reader = new PartsReader({
    inner: { [FIELDS.get_agents]: { take: (fields) => codecs.master_Response_GetAgents.decodeLean(fields) } },
    take: (fields) => void Object.assign(response, codecs.master_Response.decode(fields)),
  });
  const parts: master.Response.GetAgents[] = [];
  for await (const pieces of answer) {
    for (const piece of pieces) {
      for (const part of reader.push(piece)) {
        parts.push(part);
        await nextTurn();
      }
    }
  }
  reader.expectEnd();
  if (parts.length === 0 && response.type !== 'GET_AGENTS') return {};
  const agents = parts.flatMap((part) => part.agents ?? []);
  return { get_agents: { agents, recovered_agents: parts.flatMap((part) => part.recovered_agents ?? []) } };
}

export const LONG_ANSWERS = {
  async GET_EXECUTORS(answer) {
    const pieces = listIn(answer, FIELDS.get_executors)?.pieces ?? [];
    return { get_executors: { executors: await decodeEach(pieces, codecs.master_Response_GetExecutors_Executor) } };
  },
  /** Without the frameworks that have ended. */
  async GET_FRAMEWORKS(answer) {
    const frameworks: master.Response.GetFrameworks.Framework[] = [];
    for (const piece of listIn(answer, FIELDS.get_frameworks)?.pieces ?? [])
      frameworks.push(await decodeFramework(piece));
    return { get_frameworks: { frameworks } };
  },
} satisfies Record<string, Decode>;
