// Decodes the operator stream's first event, which holds a whole cluster, as its bytes arrive.
import * as codecs from '../generated/codecs.js';
import type { master } from '../generated/types.js';
import { splitField } from './fields.js';
import { type Layout, PART_ITEMS, PartsReader } from './parts-reader.js';

type State = master.Response.GetState;

const SUBSCRIBED = 2;
const GET_STATE = 1;
const FRAMEWORK_OFFERS = 7;

/** A framework may hold an offer of every agent, which would take long to decode and is out of date at once. */
function decodeFrameworks(fields: Buffer): master.Response.GetFrameworks {
  const listed = (list: number): master.Response.GetFrameworks.Framework[] =>
    splitField(fields, list).pieces.map((framework) =>
      codecs.master_Response_GetFrameworks_Framework.decodeLean(splitField(framework, FRAMEWORK_OFFERS).rest),
    );
  return { frameworks: listed(1), completed_frameworks: listed(2) };
}

const SECTIONS: Layout<State>['inner'] = {
  1: { take: (fields) => ({ get_tasks: codecs.master_Response_GetTasks.decodeLean(fields) }) },
  2: { take: (fields) => ({ get_executors: codecs.master_Response_GetExecutors.decodeLean(fields) }) },
  3: { take: (fields) => ({ get_frameworks: decodeFrameworks(fields) }) },
  4: { take: (fields) => ({ get_agents: codecs.master_Response_GetAgents.decodeLean(fields) }) },
};

/** A master sends tasks first, and agents last. */
export class FirstEventReader extends PartsReader<State> {
  private readonly event: master.Event;

  constructor() {
    const subscribed: master.Event.Subscribed = {};
    const event: master.Event = { subscribed };
    super({
      inner: {
        [SUBSCRIBED]: {
          inner: { [GET_STATE]: { inner: SECTIONS, take: () => undefined } },
          take: (fields) => void Object.assign(subscribed, codecs.master_Event_Subscribed.decode(fields)),
        },
      },
      take: (fields) => void Object.assign(event, codecs.master_Event.decode(fields)),
    });
    this.event = event;
  }

  /** The event without its state. Call it once all its bytes have been pushed. */
  end(): master.Event {
    this.expectEnd();
    return this.event;
  }
}

/** The same parts, of a state that has been decoded whole. */
export function* partsOf(state: State): Generator<State, void> {
  for (const [section, lists] of Object.entries(state) as [string, Record<string, unknown[]>][]) {
    for (const [list, items] of Object.entries(lists)) {
      for (let at = 0; at < items.length; at += PART_ITEMS) {
        yield { [section]: { [list]: items.slice(at, at + PART_ITEMS) } };
      }
    }
  }
}
