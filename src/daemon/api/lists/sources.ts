// Where the rows of each list come from.
import type { AgentRecord } from '../../../cluster/records.js';
import { frameworkRow } from '../../../cluster/rows.js';
import type { Framework } from '../../../framework/framework.js';
import { diskRoot } from '../../../mesos/disks.js';
import { reservedRole, scalarOf } from '../../../mesos/resources.js';
import type { ListQuery } from '../../../rpc/queries.js';
import type { Rows, ViewName } from '../../../views/index.js';
import type { LossRow } from '../../../views/losses.js';
import type { VolumeRow } from '../../../views/volumes.js';
import { eventSource } from '../event-source.js';
import { executorRows } from './executors.js';
import { offerRows, reservationRows, roleRows } from './holdings.js';
import { agentSource, taskSource } from './large-sources.js';
import type { Remarks, RowSource } from './row-source.js';
import { topRows } from './top.js';

export type Source<Row> = {
  /** Asks the master for what its stream leaves out, before a first page is made. */
  refresh?: (framework: Framework, query: ListQuery, signal: AbortSignal) => Promise<unknown> | undefined;
} & (
  | {
      /** A fresh array. With `query.quick`, it must not wait for the cluster. */
      rows: (framework: Framework, query: ListQuery, remarks: Remarks) => Row[] | Promise<Row[]>;
      /** The filter is not about the rows, and `rows` applies it. */
      filtersItself?: true;
    }
  | {
      /** For a list that is too long to make a row of each item. */
      large: (framework: Framework) => RowSource<unknown, Row>;
    }
);

export function lossRows({ cluster: { gauges, state }, ...ours }: Framework): LossRow[] {
  const named = [...state.agents.lost].filter((agent) => agent.state === 'unreachable').length;
  const nameOf = (id: string): string =>
    id === ours.state.frameworkId && !state.frameworks.has(id) ? ours.options.name : state.frameworkName(id);
  return state.agents.losses.rows(nameOf, (gauges.unreachable ?? 0) - named);
}

const volumesOn = ({ id, hostname, resources }: AgentRecord): VolumeRow[] =>
  resources.flatMap((resource) => {
    const volume = resource.disk?.persistence;
    const place = { agent_id: id, hostname: hostname ?? null };
    if (!volume) return [];
    return {
      id: volume.id,
      ...place,
      role: reservedRole(resource),
      size: scalarOf(resource),
      shared: resource.shared !== undefined,
      disk_type: resource.disk?.source?.type ?? 'ROOT',
      disk_root: diskRoot(resource) ?? null,
    };
  });

export const SOURCES: { [Name in ViewName]: Source<Rows[Name]> } = {
  offers: { rows: offerRows },
  tasks: { large: taskSource },
  events: { large: eventSource },
  agents: {
    large: agentSource,
    refresh: ({ cluster }, { quick = false }) => cluster.answers.markMaintenance(quick),
  },
  messages: {
    rows: ({ state, store }) =>
      state.events
        .between(0, store.storedSeq)
        .filter((event) => event.type === 'message')
        .reverse(),
  },
  jobs: {
    rows: ({ state, jobRow }) => [...state.jobsByName.values()].map(jobRow).reverse(),
    refresh: ({ surveys }, { quick }) => (quick ? undefined : surveys.refresh()),
  },
  frameworks: {
    rows: ({ cluster, state }) =>
      [...cluster.state.frameworks.values()].flatMap((each) =>
        each.removed ? [] : frameworkRow(each, each.id === state.frameworkId),
      ),
    refresh: ({ cluster }, { quick }, signal) => (quick ? undefined : cluster.gauges.listFrameworks(signal)),
  },
  preemptions: { rows: ({ preemptions }, query) => preemptions.rows(query.ended) },
  losses: { rows: lossRows, refresh: ({ cluster }, { quick }) => (quick ? undefined : cluster.gauges.refresh()) },
  executors: {
    rows: (framework, query) => executorRows(framework, query.everyFramework === true, query.quick === true),
  },
  maintenance: { rows: ({ cluster }, query) => cluster.answers.maintenance(query.quick === true) },
  roles: { rows: roleRows },
  reservations: { rows: reservationRows },
  top: { rows: topRows, filtersItself: true },
  volumes: {
    rows: ({ cluster }) => [...cluster.state.agents.byId.values()].flatMap(volumesOn),
    refresh: ({ cluster }, { quick }) => (quick ? undefined : cluster.gauges.refresh(true)),
  },
};
