// Finds what a user named: by its id, by its whole name, or by a unique end of its id.
import type { Offer } from '../generated/types.js';
import { MesosError } from '../mesos/errors.js';
import { jobIdOf } from '../mesos/job-check.js';
import { shortState } from '../mesos/task-states.js';
import { listSome, quote } from '../mesos/text.js';
import type { PreemptionRow } from '../rpc/rows.js';
import { isLost, type AgentRecord, type FrameworkRecord } from './cluster/records.js';
import type { Framework } from './framework.js';
import { isOwn } from './rows.js';
import type { Job, OwnTask } from './state/state.js';
import type { TaskRecord } from './state/task-record.js';

interface Naming<T> {
  noun: string;
  id(item: T): string;
  name(item: T): string | null | undefined;
  /** Of several with one name, those that are current win. */
  current?(item: T): boolean;
  describe?(item: T): string;
}

/** How well a name fits: lower is better. */
export const Fit = { Id: 0, Name: 1, IdEnd: 2 } as const;

export interface Match<T> {
  fit: number;
  /** The one item, or an error that lists the candidates. */
  get(): T;
}

function ambiguous<T>(name: string, items: T[], naming: Naming<T>): MesosError {
  const candidates = items.map(
    (item) => `${naming.id(item)} (${naming.describe?.(item) ?? naming.name(item) ?? 'unnamed'})`,
  );
  return new MesosError(
    'ambiguous',
    `${quote(name)} could be any of these ${naming.noun}s: ${listSome(candidates, 8)}. Use an id.`,
  );
}

export function match<T>(name: string, items: Iterable<T>, naming: Naming<T>): Match<T> | undefined {
  const found: T[][] = [[], [], []];
  for (const item of items) {
    const id = naming.id(item);
    if (naming.name(item) === name && id !== name) found[Fit.Name]?.push(item);
    else if (name !== '' && id.endsWith(name)) found[id.length === name.length ? Fit.Id : Fit.IdEnd]?.push(item);
  }
  const fit = found.findIndex((each) => each.length > 0);
  const all = found[fit];
  if (!all) return undefined;
  const current = fit === Fit.IdEnd ? [] : all.filter((item) => naming.current?.(item));
  const best = current.length > 0 ? current : all;
  const get = (): T => {
    if (best.length > 1) throw ambiguous(name, best, naming);
    return best[0] as T;
  };
  return { fit, get };
}

export const notFound = (noun: string, name: string, command: string): MesosError =>
  new MesosError('not_found', `There is no ${noun} ${quote(name)}. 'mesos-ts ${command}' lists them.`);

/** The closest fit; of equals, the first. */
export const bestOf = <T extends { fit: number }>(matches: (T | undefined)[]): T | undefined =>
  matches.reduce((best, next) => (next && (!best || next.fit < best.fit) ? next : best), undefined);

export class Names {
  private readonly taskNaming: Naming<TaskRecord> = {
    noun: 'task',
    id: (task) => task.id,
    name: (task) => task.name,
    current: (task) => !task.ended && !(isOwn(task) && task.replaced === 'lost'),
    describe: (task) =>
      `${shortState(task.state)} on ${this.framework.hostnameOf(task) ?? task.agentId}${isOwn(task) ? '' : `, of ${this.framework.frameworkNameOf(task)}`}`,
  };

  constructor(private readonly framework: Framework) {}

  matchOwnTask(name: string): Match<OwnTask> | undefined {
    const { tasks } = this.framework.state;
    const exact = tasks.get(name);
    if (exact) return { fit: Fit.Id, get: () => exact };
    // Names alone are far quicker to look through than the ends of ids, and they win anyway.
    const named: OwnTask[] = [];
    for (const task of tasks.values()) if (task.name === name) named.push(task);
    return match<OwnTask>(name, named.length > 0 ? named : tasks.values(), this.taskNaming);
  }

  /** Ours come first. `FRAMEWORK/TASK` tells two frameworks' tasks of one id apart. */
  matchTask(name: string): Match<TaskRecord> | undefined {
    const own = this.matchOwnTask(name);
    if (own && own.fit !== Fit.IdEnd) return own;
    const slash = name.lastIndexOf('/');
    const owner = slash > 0 ? this.matchFramework(name.slice(0, slash))?.get() : undefined;
    if (owner) return match(name.slice(slash + 1), owner.tasks.values(), this.taskNaming);
    const { frameworks } = this.framework.cluster.state;
    const others = [...frameworks.values()].filter(({ id }) => id !== this.framework.state.frameworkId || !own);
    const exact = others.flatMap(({ tasks }) => tasks.get(name) ?? []);
    const candidates = exact.length > 0 ? exact : others.flatMap(({ tasks }) => Array.from(tasks.values()));
    return bestOf<Match<TaskRecord>>([own, match(name, candidates, this.taskNaming)]);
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
    return match<TaskRecord>(name, theirs, this.taskNaming)?.get() ?? this.task(name);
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

  matchAgent(name: string): Match<AgentRecord> | undefined {
    const { byId } = this.framework.cluster.state.agents;
    const exact = byId.get(name);
    return match(name, exact ? [exact] : byId.values(), {
      noun: 'agent',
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
    const found = match(name, offers, {
      noun: 'offer',
      id: (offer) => offer.id.value,
      name: (offer) => offer.hostname,
    });
    return found && { fit: found.fit, get: () => [found.get()] };
  }

  matchFramework(name: string): Match<FrameworkRecord> | undefined {
    return match(name, this.framework.cluster.state.frameworks.values(), {
      noun: 'framework',
      id: (f) => f.id,
      name: (f) => f.info.name,
      current: (f) => !f.removed,
    });
  }

  matchJob(name: string): Match<Job> | undefined {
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
    return match(name, this.framework.preemptions.rows(true), {
      noun: 'preemption',
      id: (row) => row.id,
      name: (row) => row.hostname,
      current,
    });
  }
}
