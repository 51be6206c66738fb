// The states that a task has been in. Every task has some and few are ever read, so they are kept as one short string.
import { TASK_STATES } from '../mesos/task-states.js';

export interface PastState {
  at: number;
  state: string;
  reason: string | undefined;
  message: string | undefined;
}

/** A line for each state, with the items of a JSON list: its time, then an index into COMMON or its other fields. */
export type PackedStates = string;

/** As the journal has them: the time, state, reason and message of each. */
type FlatStates = (number | string | undefined | null)[];

type Fields = [at: number, state: number | string, reason?: string | null, message?: string | null];

const KEPT_STATES = 16;
const SHORTEST_LINE = '0,0\n'.length;
const FIELDS_PER_STATE = 4;

type Kind = Omit<PastState, 'at'>;

/** Most states come with no more words than these. */
const COMMON: Kind[] = [
  ...TASK_STATES.map((state) => ({ state, reason: undefined, message: undefined })),
  ...TASK_STATES.map((state) => ({
    state,
    reason: 'REASON_RECONCILIATION',
    message: 'Reconciliation: Latest task state',
  })),
];

function lineOf({ at, state, reason, message }: PastState): string {
  const index = COMMON.findIndex((kind) => kind.state === state && kind.reason === reason && kind.message === message);
  return index >= 0 ? [at, index].join() : JSON.stringify([at, state, reason, message]).slice(1, -1);
}

function stateFrom([at, given, givenReason, givenMessage]: Fields): PastState {
  if (typeof given === 'string')
    return { at, state: given, reason: givenReason ?? undefined, message: givenMessage ?? undefined };
  const { state, reason, message } = COMMON[given] as Kind;
  return { at, state, reason, message };
}

export function withState(packed: PackedStates | undefined, past: PastState): PackedStates {
  if (packed === undefined) return lineOf(past);
  const kept = packed.length < (KEPT_STATES - 1) * SHORTEST_LINE ? [packed] : packed.split('\n').slice(1 - KEPT_STATES);
  // Joined rather than concatenated, which would keep every piece in memory.
  return [...kept, lineOf(past)].join('\n');
}

export const unpackStates = (packed: PackedStates | undefined): PastState[] =>
  packed === undefined ? [] : (JSON.parse(`[[${packed.replaceAll('\n', '],[')}]]`) as Fields[]).map(stateFrom);

export const flatStates = (packed: PackedStates | undefined): FlatStates | undefined =>
  packed === undefined
    ? undefined
    : unpackStates(packed).flatMap(({ at, state, reason, message }) => [at, state, reason, message]);

export function packFlatStates(flat: FlatStates = []): PackedStates | undefined {
  let packed: PackedStates | undefined;
  for (let at = 0; at < flat.length; at += FIELDS_PER_STATE)
    packed = withState(packed, stateFrom(flat.slice(at, at + FIELDS_PER_STATE) as Fields));
  return packed;
}
