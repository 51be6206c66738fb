// The agent-loss timeline. Agents of one rack that go together are one notice.
import { summarizeAttributes } from '../mesos/resource-summary.js';
import { count } from '../util/text.js';
import { isoTime } from '../util/time.js';
import type { LossRow } from '../views/losses.js';
import type { AgentRecord } from './records.js';
import type { TaskRecord } from './task-record.js';

/** The master pings each agent on a 15-second cycle of its own, so agents that died together time out that far apart. */
const TOGETHER_MS = 20_000;
const KEPT_LOSSES = 500;
const NAMED_TASKS = 100;
const PLACE_ATTRIBUTES = ['rack', 'rack_id', 'zone', 'az', 'dc', 'datacenter'];

interface Member {
  agent: AgentRecord;
  returnedAt?: number;
  taskCount: number;
}

interface Loss {
  id: number;
  firstAt: number | undefined;
  lastAt: number | undefined;
  place: string | undefined;
  members: Member[];
  tasks: Pick<TaskRecord, 'id' | 'name' | 'frameworkId'>[];
  /** It happened before we looked. */
  inferred: boolean;
}

function placeOf({ attributes, domain }: AgentRecord): string | undefined {
  const values = summarizeAttributes(attributes);
  const name = PLACE_ATTRIBUTES.find((candidate) => candidate in values);
  if (name) return `${name}:${String(values[name])}`;
  return domain?.fault_domain && `zone:${domain.fault_domain.zone.name}`;
}

function stateOf(members: Member[]): LossRow['state'] {
  const away = members.filter((member) => member.returnedAt === undefined).map(({ agent }) => agent.state);
  return (['unreachable', 'gone', 'disconnected'] as const).find((state) => away.includes(state)) ?? 'back';
}

function noteOn(members: Member[], inferred: boolean): string | null {
  if (members.some(({ agent, returnedAt }) => agent.recovered && returnedAt === undefined))
    return `not back since the master failed over${inferred ? ": other frameworks' tasks there are unknown" : ''}`;
  const nameless = members.some(({ agent }) => agent.hostname === undefined);
  return inferred ? `lost before we looked${nameless ? ': the master no longer has its hostname' : ''}` : null;
}

export class Losses {
  private readonly losses: Loss[] = [];
  private readonly away = new Map<AgentRecord, Member>();
  private lastId = 0;

  /** An agent that is away already, because it was first disconnected, stays in its notice. */
  add(agent: AgentRecord, tasks: readonly TaskRecord[], at: number | undefined, inferred: boolean): void {
    if (this.away.has(agent)) return;
    const place = placeOf(agent);
    const together = (other: Loss): boolean =>
      other.place === place &&
      other.inferred === inferred &&
      Math.abs((at ?? 0) - (other.lastAt ?? 0)) <= TOGETHER_MS &&
      other.members.every((member) => member.returnedAt === undefined);
    let loss = this.losses.findLast(together);
    if (!loss)
      this.losses.push(
        (loss = { id: ++this.lastId, firstAt: at, lastAt: at, place, members: [], tasks: [], inferred }),
      );
    if (this.losses.length > KEPT_LOSSES)
      for (const { agent: forgotten } of this.losses.shift()?.members ?? []) this.away.delete(forgotten);

    const member = { agent, taskCount: tasks.length };
    this.away.set(agent, member);
    loss.members.push(member);
    loss.lastAt = at;
    loss.tasks.push(
      ...tasks
        .slice(0, NAMED_TASKS - loss.tasks.length)
        .map(({ id, name, frameworkId }) => ({ id, name, frameworkId })),
    );
  }

  markBack(agent: AgentRecord, at: number): void {
    const member = this.away.get(agent);
    if (member) member.returnedAt = at;
    this.away.delete(agent);
  }

  /** Newest first. `unnamed` is how many more agents the master counts as unreachable than we can name. */
  rows(frameworkName: (id: string) => string, unnamed: number): LossRow[] {
    const rows = this.losses
      .toSorted((a, b) => (b.firstAt ?? 0) - (a.firstAt ?? 0))
      .map(({ id, firstAt, place, members, tasks, inferred }): LossRow => {
        const state = stateOf(members);
        return {
          id: `L${id}`,
          lost_at: firstAt === undefined ? null : isoTime(firstAt),
          returned_at: state === 'back' ? isoTime(Math.max(...members.map((member) => member.returnedAt ?? 0))) : null,
          state,
          count: members.length,
          agents: members.map(({ agent, returnedAt }) => ({
            id: agent.id,
            hostname: agent.hostname ?? null,
            back: returnedAt !== undefined,
          })),
          shared: members.length > 1 ? (place ?? null) : null,
          task_count: members.reduce((sum, member) => sum + member.taskCount, 0),
          tasks: tasks.map((task) => ({ id: task.id, name: task.name, framework: frameworkName(task.frameworkId) })),
          note: noteOn(members, inferred),
        };
      });
    if (unnamed <= 0) return rows;
    const note = `the master counts ${count(unnamed, 'more unreachable agent')}, but gives no names or times`;
    return [
      ...rows,
      {
        id: 'L0',
        lost_at: null,
        returned_at: null,
        state: 'unreachable',
        count: unnamed,
        agents: [],
        shared: null,
        task_count: 0,
        tasks: [],
        note,
      },
    ];
  }
}
