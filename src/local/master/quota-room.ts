// What quota lets each role be offered, during one round of offers.
import type { Resource } from '../../generated/types.js';
import { goesWhole } from '../../mesos/disks.js';
import { addScalars, isEmptyResource, scalarOf } from '../../mesos/resources.js';
import { isWithinRole } from '../../mesos/roles.js';
import { less, amountsIn, sumOf, type Quantities } from '../quantities.js';
import { allocatedRole, heldBy, onAllAgents } from './roles.js';
import type { Master } from './state.js';

/** Reservations count against quota when they are made, and revocable resources never do. */
const isRationed = ({ scalar, reservations, revocable }: Resource): boolean =>
  scalar !== undefined && !reservations && !revocable;

const rationed = (resources: Resource[]): Quantities => amountsIn(resources.filter(isRationed));

export class QuotaRoom {
  /** Consumed or offered, by each role that has a quota. */
  private readonly charged = new Map<string, Quantities>();
  private free: Quantities;

  constructor(private readonly master: Master) {
    const offered = onAllAgents(master, (agent) => agent.offered());
    const taken = rationed([...offered, ...onAllAgents(master, (agent) => agent.used())]);
    this.free = less(rationed(onAllAgents(master, ({ total }) => total)), taken);
    for (const role of master.registry.quotas.keys()) {
      const theirs = offered.filter((resource) => isWithinRole(allocatedRole(resource), role));
      this.charged.set(role, sumOf(heldBy(master, role).consumed, rationed(theirs)));
    }
  }

  /** Whether some of these would go towards a guarantee that is not yet met. */
  isOwed(role: string, resources: Resource[]): boolean {
    const owed = this.owedTo(role);
    return resources.some((resource) => isRationed(resource) && owed.has(resource.name));
  }

  /**
   * A role gets what it is still guaranteed, and beyond that only what no guarantee needs, up to its limit.
   * As on Mesos, a limit does not bind the role's descendants.
   */
  trim(role: string, resources: Resource[]): Resource[] {
    const owed = [...this.charged.keys()].map((other) => this.owedTo(other));
    const room = new Map(sumOf(this.owedTo(role), less(this.free, sumOf(...owed))));
    for (const [name, limit] of this.master.registry.quotas.get(role)?.limits ?? []) {
      const left = addScalars(limit, -(this.charged.get(role)?.get(name) ?? 0));
      room.set(name, Math.max(0, Math.min(room.get(name) ?? 0, left)));
    }
    return resources
      .map((resource) => {
        if (!isRationed(resource)) return resource;
        const [amount, left] = [scalarOf(resource), room.get(resource.name) ?? 0];
        const value = amount <= left ? amount : goesWhole(resource) ? 0 : left;
        room.set(resource.name, addScalars(left, -value));
        return { ...resource, scalar: { value } };
      })
      .filter((resource) => !isEmptyResource(resource));
  }

  charge(role: string, resources: Resource[]): void {
    const amounts = rationed(resources);
    this.free = less(this.free, amounts);
    for (const [other, before] of this.charged)
      if (isWithinRole(role, other)) this.charged.set(other, sumOf(before, amounts));
  }

  private owedTo(role: string): Quantities {
    return less(this.master.registry.quotas.get(role)?.guarantees ?? sumOf(), this.charged.get(role) ?? sumOf());
  }
}
