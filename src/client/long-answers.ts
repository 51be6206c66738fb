// Decodes the master's longest answers a slice at a time, so that acknowledgements never wait for one.
import * as codecs from '../generated/codecs.js';
import type { MessageType } from '../generated/runtime.js';
import type { master } from '../generated/types.js';
import { mapSliced } from '../util/sliced.js';
import { splitField } from './fields.js';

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

export const LONG_ANSWERS = {
  async GET_AGENTS(answer) {
    const list = listIn(answer, FIELDS.get_agents);
    if (!list) return {};
    const agents = await decodeEach(list.pieces, codecs.master_Response_GetAgents_Agent);
    return { get_agents: { ...codecs.master_Response_GetAgents.decodeLean(list.rest), agents } };
  },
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
