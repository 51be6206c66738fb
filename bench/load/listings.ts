// The lists that grow with the cluster, and the operator stream's first event, which has them all.
import { appendFileSync, createReadStream, existsSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as codecs from '../../src/generated/codecs.js';
import type { FrameworkInfo, master } from '../../src/generated/types.js';
import type { Allocator } from './allocator.js';
import { FRAMEWORKS, times, type Agent, type Framework } from './cluster.js';
import { chunkHead, END_OF_CHUNK, fieldHead, lengthOf, nested } from './http.js';
import { keptByAgent, type Ledger } from './ledger.js';
import * as messages from './messages.js';
import { Tally, usesOf } from './resources.js';

const AGENTS_PER_PART = 100;
const TASKS_PER_PART = 1000;
const READ_BYTES = 2 ** 20;

const { master_Response_GetTasks: Tasks, master_Response_GetExecutors: Executors } = codecs;

const inParts = <T>(items: T[], size: number): T[][] =>
  times(Math.ceil(items.length / size), (part) => items.slice(part * size, (part + 1) * size));

export class Listings {
  /** What each of the other frameworks has. */
  readonly tallies = new Map<Framework, Tally>(FRAMEWORKS.map((framework) => [framework, new Tally()]));
  readonly executors: Buffer[] = [];
  /** Ours, once it has subscribed. */
  framework: FrameworkInfo | undefined;
  private readonly encodedAgent: (agent: Agent) => Buffer;
  private readonly tasksFile: string;

  /** The other frameworks' tasks are encoded to a file in `folder`, which generators of the same size share. */
  constructor(
    private readonly ledger: Ledger,
    private readonly allocator: Allocator,
    folder: string,
  ) {
    this.tasksFile = join(folder, `tasks-${ledger.cluster.agents.length}-${ledger.cluster.tasks}`);
    this.encodedAgent = keptByAgent(ledger, (agent) => {
      const offered = ledger.othersOffers.get(agent)?.resources;
      const agents = [messages.listedAgent(agent, ledger.port, ledger.usesOn(agent), offered)];
      return codecs.master_Response_GetAgents.encode({ agents });
    });
  }

  /** Does the slow work now, so that no measurement waits for it. */
  prepare(): void {
    const { cluster } = this.ledger;
    const draft = existsSync(this.tasksFile) ? undefined : `${this.tasksFile}.${process.pid}`;
    for (const agents of inParts(cluster.agents, AGENTS_PER_PART)) {
      const tasks = agents.flatMap((agent) => cluster.tasksOn(agent));
      for (const task of tasks) this.tallies.get(task.framework)?.add(usesOf(task));
      const executors = tasks.flatMap((task) => (task.executor ? messages.listedExecutor(task, task.executor) : []));
      this.executors.push(Executors.encode({ executors }));
      if (draft)
        appendFileSync(draft, Tasks.encode({ tasks: tasks.map(messages.runningTask).map(messages.listedTask) }));
    }
    this.agents();
    if (!draft) return;
    const ended = cluster.endedTasks().map(messages.endedTask);
    appendFileSync(draft, Tasks.encode({ completed_tasks: ended.map(messages.listedTask) }));
    renameSync(draft, this.tasksFile);
  }

  agents(): Buffer[] {
    return inParts(this.ledger.cluster.agents, AGENTS_PER_PART).map((part) =>
      Buffer.concat(part.map(this.encodedAgent)),
    );
  }

  ourFramework(): master.Response.GetFrameworks.Framework[] {
    if (!this.framework) return [];
    const offers = [...this.allocator.outstanding].map(([id, agent]) => this.allocator.describe(id, agent));
    return [messages.listedFramework(this.framework, this.ledger.ourTally.resources, offers)];
  }

  frameworks(): Buffer[] {
    const offers = [...this.ledger.othersOffers.values()];
    const others = [...this.tallies].map(([framework, { resources }]) => {
      const held = offers.filter((offer) => offer.framework_id.value === framework.id);
      return messages.listedFramework(messages.frameworkInfo(framework), resources, held);
    });
    return [codecs.master_Response_GetFrameworks.encode({ frameworks: [...others, ...this.ourFramework()] })];
  }

  /** The state as it is now, as one HTTP chunk. Most of it is read from the file only as fast as it is taken. */
  firstEvent(heartbeatSeconds: number): { bytes: number; pieces: AsyncGenerator<Uint8Array> } {
    const ours = inParts([...this.ledger.ours.values()], TASKS_PER_PART).map((part) =>
      Tasks.encode({ tasks: part.map(messages.listedTask) }),
    );
    const { tasksFile } = this;
    const fileBytes = statSync(tasksFile).size;
    const before = [fieldHead(1, fileBytes + lengthOf(ours))];
    const after = [...ours, ...nested(2, this.executors), ...nested(3, this.frameworks()), ...nested(4, this.agents())];
    const length = (): number => lengthOf(before) + fileBytes + lengthOf(after);
    before.unshift(fieldHead(1, length()));
    after.push(codecs.master_Event_Subscribed.encode({ heartbeat_interval_seconds: heartbeatSeconds }));
    before.unshift(codecs.master_Event.encode({ type: 'SUBSCRIBED' }), fieldHead(2, length()));
    async function* pieces(): AsyncGenerator<Uint8Array> {
      yield Buffer.concat([chunkHead(length()), ...before]);
      yield* createReadStream(tasksFile, { highWaterMark: READ_BYTES }) as AsyncIterable<Buffer>;
      yield* [...after, END_OF_CHUNK];
    }
    return { bytes: length(), pieces: pieces() };
  }
}
