// How much of the cluster each role and framework holds, for one round of offers.
import type { Resource } from '../../generated/types.js';
import { addScalars, scalarOf } from '../../mesos/resources.js';
import { lineage } from '../../mesos/roles.js';
import type { Framework, Master } from './state.js';

type Quantities = Map<string, number>;

interface Candidate {
  framework: Framework;
  role: string;
}

function addTo(table: Map<string, Quantities>, key: string, resource: Resource): void {
  const quantities = table.get(key) ?? new Map<string, number>();
  table.set(key, quantities.set(resource.name, addScalars(quantities.get(resource.name) ?? 0, scalarOf(resource))));
}

const CLUSTER = '';

export class Shares {
  /** By role, with what its descendants hold; by framework and role; and the whole cluster's. */
  private readonly held = new Map<string, Quantities>();

  constructor(private readonly master: Master) {
    for (const agent of master.agents.values()) {
      for (const resource of agent.total) addTo(this.held, CLUSTER, resource);
      for (const id of master.frameworks.keys()) this.add(id, [...agent.used(id), ...agent.offered(id)]);
    }
  }

  add(frameworkId: string, resources: readonly Resource[]): void {
    for (const resource of resources) {
      const role = resource.allocation_info?.role ?? '*';
      for (const key of [...lineage(role), `${role} ${frameworkId}`]) addTo(this.held, key, resource);
    }
  }

  neediestFirst(candidates: Candidate[]): Candidate[] {
    const ofRole = ({ role }: Candidate): number => this.dominant(role) / (this.master.registry.weights.get(role) ?? 1);
    const ofFramework = ({ role, framework }: Candidate): number => this.dominant(`${role} ${framework.id}`);
    return candidates.toSorted(
      (a, b) =>
        ofRole(a) - ofRole(b) || ofFramework(a) - ofFramework(b) || a.framework.timesOffered - b.framework.timesOffered,
    );
  }

  dominant(key: string): number {
    const total = this.held.get(CLUSTER);
    return Math.max(0, ...[...(this.held.get(key) ?? [])].map(([name, amount]) => amount / (total?.get(name) || 1)));
  }
}
