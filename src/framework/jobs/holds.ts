// What keeps a job from going on, other than lack of room, and that in words.
import type { JobUpgradeStrategy } from '../../job/spec.js';
import { formatDuration } from '../../mesos/durations.js';
import { count, listSome } from '../../util/text.js';
import type { Reason } from '../../views/reasons.js';
import { STREAK } from './avoidance.js';
import type { Dependency } from './dependencies.js';

type Strategy = JobUpgradeStrategy | undefined;

export type Hold =
  | ({ kind: 'dependency' } & Dependency)
  | { kind: 'backoff'; instances: number; ms: number; service: boolean }
  | { kind: 'crash_loop'; instances: number; restarts: number; failure: string | undefined; ms: number | undefined }
  | { kind: 'max_parallel'; limit: number }
  | { kind: 'avoided'; hosts: string[]; ms: number }
  /** A rollout has stopped. */
  | { kind: 'stopped'; failure: string }
  /** An old task must go first, for room on an agent or else within the capacity, and may not. */
  | { kind: 'minimum'; strategy: Strategy; minimum: number; up: number; forRoom: boolean }
  /** A rollout waits for a task. */
  | { kind: 'step'; task: string; until: 'healthy' | 'tried' | 'ended'; others: number }
  | { kind: 'capacity'; capacity: number; strategy: Strategy };

const DEPENDENCY: Record<Dependency['state'], (name: string) => string> = {
  unfinished: () => 'has not finished',
  down: () => 'is not up yet',
  failed: (name) => `has failed; 'mesos-ts retry ${name}' runs its failed instances again`,
  crashing: () => 'is in a crash loop',
  stopped: () => 'has a rollout that failed',
  cancelled: () => 'was cancelled; submit that job again',
  missing: () => 'is no longer known; submit that job again',
};

export const describeDependency = ({ name, state }: Dependency): string => `${name}, which ${DEPENDENCY[state](name)}`;

const UNTIL = { healthy: 'to be healthy', tried: 'to have run for a few seconds', ended: 'to end' };

const inSeconds = (ms: number): string => formatDuration(Math.ceil(ms / 1000) * 1000);

export const asSentence = (text: string): string => text.replace(/\.?$/, '.');

const overCapacity = (strategy: Strategy): string => `maximumOverCapacity ${strategy?.maximumOverCapacity ?? 1}`;

function wordsOf(hold: Hold): string {
  switch (hold.kind) {
    case 'dependency':
      return `It runs after ${describeDependency(hold)}.`;
    case 'backoff': {
      const [which, what] = [count(hold.instances, 'instance'), hold.service ? 'restart' : 'retry'];
      return `${which} failed, and the next ${what} is in ${inSeconds(hold.ms)}.`;
    }
    case 'crash_loop': {
      const which = `${count(hold.instances, 'instance')} ${hold.instances === 1 ? 'is' : 'are'}`;
      const next = hold.ms === undefined ? '' : `; the next is in ${inSeconds(hold.ms)}`;
      const last = hold.failure === undefined ? '' : ` ${asSentence(hold.failure)}`;
      return `${which} in a crash loop, after ${count(hold.restarts, 'restart')}${next}.${last}`;
    }
    case 'max_parallel':
      return `maxParallel is ${hold.limit}, so the next instance starts when a task ends.`;
    case 'avoided': {
      const is = hold.hosts.length === 1 ? 'is' : 'are';
      return `${listSome(hold.hosts)} failed ${STREAK} or more of its tasks in a row, and ${is} avoided for ${inSeconds(hold.ms)} more.`;
    }
    case 'stopped':
      return `The rollout has stopped, and the old tasks go on: ${asSentence(hold.failure)}`;
    case 'minimum': {
      const why = hold.forRoom ? 'cannot start beside the old ones' : `would pass ${overCapacity(hold.strategy)}`;
      const setting = `minimumHealthCapacity ${hold.strategy?.minimumHealthCapacity ?? 1}`;
      return `A new task ${why}, and ${setting} lets none go first: ${hold.minimum} must stay up, and ${hold.up} ${hold.up === 1 ? 'is' : 'are'}. Lower it in upgradeStrategy${hold.forRoom ? ', or make room' : ''}.`;
    }
    case 'step': {
      const { task, others, until } = hold;
      return `The rollout waits for ${until === 'ended' ? 'the old ' : ''}${task}${others > 0 ? ` and ${others} more` : ''} ${UNTIL[until]}.`;
    }
    case 'capacity':
      return `The rollout goes in steps, as ${overCapacity(hold.strategy)} allows ${count(hold.capacity, 'task')} at once.`;
  }
}

export function describeHold(hold: Hold): Reason {
  const { kind } = hold;
  const message = wordsOf(hold);
  if (kind === 'avoided') return { kind, message, agents: hold.hosts.length };
  return {
    kind: kind === 'stopped' || kind === 'minimum' || kind === 'step' || kind === 'capacity' ? 'rollout' : kind,
    message,
  };
}
