// Finds what a user named, among all that the daemon knows.
import { isLost, tasksOf, type AgentRecord, type FrameworkRecord } from '../../cluster/records.js';
import type { OfferRecord } from '../../cluster/holdings.js';
import type { TaskRecord } from '../../cluster/task-record.js';
import type { Framework } from '../../framework/framework.js';
import { isOwn, type Job, type OwnTask } from '../../framework/state/state.js';
import type { Offer } from '../../generated/types.js';
import { jobIdOf } from '../../job/check.js';
import { exactTaskName } from '../../mesos/ids.js';
import { shortState } from '../../mesos/task-states.js';
import { MesosError } from '../../util/errors.js';
import { quote } from '../../util/text.js';
import { exactExecutorName, type ExecutorRow } from '../../views/executors.js';
import type { PreemptionRow } from '../../views/preemptions.js';
import { bestOf, exactly, Fit, match, type Match, type Naming, type Purpose } from './name-match.js';

/** The form of the ids that a master gives to frameworks. */
const FRAMEWORK_ID = /^[\da-f]{8}-[\da-f-]{27}-\d{4,}$/;

export const notFound = (noun: string, name: string, command: string): MesosError =>
  new MesosError('not_found', `There is no ${noun} ${quote(name)}. 'mesos-ts ${command}' lists them.`);

/** Our tasks are attempts at one thing even if their framework was removed between them. */
function latestAttempt(tasks: TaskRecord[]): TaskRecord | undefined {
  if (!tasks.every(isOwn) && new Set(tasks.map((task) => task.frameworkId)).size > 1) return undefined;
  const began = (task: TaskRecord): number => task.createdAt ?? task.updatedAt ?? 0;
  return tasks.reduce((latest, task) => (began(task) >= began(latest) ? task : latest));
}

export class Names {
  private readonly taskNaming: Naming<TaskRecord> = {
    noun: 'task',
    id: (task) => task.id,
    name: (task) => task.name,
    current: (task) => !task.ended && !(isOwn(task) && task.replaced === 'lost'),
    latest: latestAttempt,
    exactName: (task) => exactTaskName(task.frameworkId, task.id),
    describe: (task) =>
      `${task.name}, ${shortState(task.state)} on ${this.framework.hostnameOf(task) ?? task.agentId}${isOwn(task) ? '' : `, of ${this.framework.frameworkNameOf(task)}`}`,
  };

  constructor(
    private readonly framework: Framework,
    private readonly purpose: Purpose = 'reading',
  ) {}

  /** The same names, as a command that changes something takes them. */
  get forChanges(): Names {
    return new Names(this.framework, 'changing');
  }

  /** The ids in `FRAMEWORK_ID/TASK_ID` or `FRAMEWORK_ID/AGENT_ID/EXECUTOR_ID`, which mean that one thing or nothing. */
  exactIds(name: string): [frameworkId: string, id: string, executorId?: string] | undefined {
    const [frameworkId = '', id, ...rest] = name.split('/');
    if (id === undefined) return undefined;
    const { state, cluster } = this.framework;
    const isId =
      FRAMEWORK_ID.test(frameworkId) ||
      frameworkId === state.frameworkId ||
      frameworkId === state.tasks.get(id)?.frameworkId ||
      cluster.state.frameworks.has(frameworkId);
    return isId ? [frameworkId, id, rest.length > 0 ? rest.join('/') : undefined] : undefined;
  }

  matchOwnTask(name: string): Match<OwnTask> | undefined {
    const { tasks } = this.framework.state;
    const [frameworkId, id = name, executorId] = this.exactIds(name) ?? [];
    const byId = tasks.get(id);
    if (frameworkId !== undefined)
      return byId?.frameworkId === frameworkId && executorId === undefined ? exactly(byId) : undefined;
    if (byId) return exactly(byId);
    // Names alone are far quicker to look through than the ends of ids, and they win anyway.
    const named: OwnTask[] = [];
    for (const task of tasks.values()) if (task.name === name) named.push(task);
    return this.matchTaskAmong(name, named.length > 0 ? named : tasks.values());
  }

  /** Ours come first. `marathon/web` looks among that framework's tasks only. */
  matchTask(name: string): Match<TaskRecord> | undefined {
    const { state, cluster } = this.framework;
    const own = this.matchOwnTask(name);
    if (own && own.fit !== Fit.IdEnd) return own;
    const ids = this.exactIds(name);
    if (ids) return ids[2] === undefined ? exactly(cluster.state.task(ids[0], ids[1])) : undefined;
    const slash = name.lastIndexOf('/');
    const owner = slash > 0 ? this.matchFramework(name.slice(0, slash))?.get() : undefined;
    if (owner) {
      const short = name.slice(slash + 1);
      return (
        (owner.id === state.frameworkId ? this.matchOwnTask(short) : undefined) ??
        this.matchTaskAmong(short, owner.tasks.values())
      );
    }
    const others = [...cluster.state.frameworks.values()].filter(({ id }) => id !== state.frameworkId || !own);
    const exact = others.flatMap(({ tasks }) => tasks.get(name) ?? []);
    const candidates = exact.length > 0 ? exact : tasksOf(others);
    return bestOf<Match<TaskRecord>>([own, this.matchTaskAmong(name, candidates)]);
  }

  task(name: string): TaskRecord {
    const found = this.matchTask(name);
    if (!found) throw notFound('task', name, 'tasks --all');
    return found.get();
  }

  /** An old task of ours must not hide another framework's live one of the same name. */
  taskPreferringLive(name: string): TaskRecord {
    const { state, cluster } = this.framework;
    const meant = (task: TaskRecord): boolean => task.name === name && !task.ended;
    if (this.matchOwnTask(name)?.fit !== Fit.Name || [...state.tasks.values()].some(meant)) return this.task(name);
    const theirs = cluster.state.allTasks().filter((task) => meant(task) && task.frameworkId !== state.frameworkId);
    return this.matchTaskAmong(name, theirs)?.get() ?? this.task(name);
  }

  /** `verb` completes "only its framework can …". */
  ownTask(name: string, verb: string): OwnTask {
    const task = this.task(name);
    if (isOwn(task)) return task;
    throw new MesosError(
      'refused',
      `${task.name} is a task of ${this.framework.frameworkNameOf(task)}, and only its framework can ${verb}.`,
    );
  }

  /** Ours come first, unless another framework's fits better. */
  matchExecutor(name: string, rows: ExecutorRow[]): Match<ExecutorRow> | undefined {
    if (this.exactIds(name)) return exactly(rows.find((row) => exactExecutorName(row) === name));
    const ours = rows.filter((row) => row.framework_id === this.framework.state.frameworkId);
    const naming: Naming<ExecutorRow> = {
      noun: 'executor',
      id: (row) => row.id,
      name: (row) => row.name,
      exactName: exactExecutorName,
      describe: (row) => `on ${row.hostname ?? row.agent_id}`,
    };
    return bestOf([this.match(name, ours, naming), this.match(name, rows, naming)]);
  }

  matchAgent(name: string): Match<AgentRecord> | undefined {
    const { byId } = this.framework.cluster.state.agents;
    const exact = byId.get(name);
    return this.match(name, exact ? [exact] : byId.values(), {
      noun: 'agent',
      shortForm: /^S\d+$/,
      id: (a) => a.id,
      name: (a) => a.hostname,
      current: (a) => !isLost(a.state),
    });
  }

  agent(name: string): AgentRecord {
    const found = this.matchAgent(name);
    if (!found) throw notFound('agent', name, 'agents');
    return found.get();
  }

  /** A hostname stands for all the offers of its agent. */
  matchOffers(name: string): Match<Offer[]> | undefined {
    const { offers } = this.framework.offers.pool;
    const ofHost = offers.filter((offer) => offer.hostname === name);
    if (new Set(ofHost.map((offer) => offer.agent_id.value)).size === 1) return { fit: Fit.Name, get: () => ofHost };
    const found = this.match(name, offers, {
      noun: 'offer',
      shortForm: /^O\d+$/,
      id: (offer) => offer.id.value,
      name: (offer) => offer.hostname,
    });
    return found && { fit: found.fit, get: () => [found.get()] };
  }

  /** Any framework's, by its id. The master is asked only about a name that could be one. */
  async matchAnyOffer(name: string): Promise<Match<OfferRecord> | undefined> {
    if (!/(^|-)O\d+$/.test(name)) return undefined;
    const { holdings } = this.framework.cluster;
    await holdings.refreshOffersIfOld();
    return this.match(name, holdings.offers, {
      noun: 'offer',
      shortForm: /^O\d+$/,
      id: ({ id }) => id,
      name: () => null,
    });
  }

  matchFramework(name: string): Match<FrameworkRecord> | undefined {
    return this.match(name, this.framework.cluster.state.frameworks.values(), {
      noun: 'framework',
      id: (f) => f.id,
      name: (f) => f.info.name,
      current: (f) => !f.removed,
    });
  }

  matchJob(name: string): Match<Job> | undefined {
    if (this.exactIds(name)) return undefined;
    const { jobsByName } = this.framework.state;
    const job = jobsByName.get(name) ?? jobsByName.get(jobIdOf(name));
    return job && { fit: Fit.Name, get: () => job };
  }

  job(name: string): Job {
    const found = this.matchJob(name);
    if (!found) throw notFound('job', name, 'jobs');
    return found.get();
  }

  matchPreemption(name: string): Match<PreemptionRow> | undefined {
    const current = (row: PreemptionRow): boolean => row.kind === 'negotiable' && !row.done;
    return this.match(name, this.framework.preemptions.rows(true), {
      noun: 'preemption',
      id: (row) => row.id,
      name: (row) => row.hostname,
      current,
    });
  }

  private match<T>(name: string, items: Iterable<T>, naming: Naming<T>): Match<T> | undefined {
    return match(name, items, naming, this.purpose);
  }

  private matchTaskAmong<T extends TaskRecord>(name: string, tasks: Iterable<T>): Match<T> | undefined {
    return this.match<TaskRecord>(name, tasks, this.taskNaming) as Match<T> | undefined;
  }
}
