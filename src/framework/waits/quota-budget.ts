// What quotas let a role take. The master tells nobody when it holds resources back, so this follows its arithmetic.
import type { RoleRecord } from '../../cluster/roles.js';
import type { Resource } from '../../generated/types.js';
import { quantitiesOf, quantityIn, type Quantities } from '../../mesos/quantities.js';
import { addScalars, reservedRole } from '../../mesos/resources.js';
import type { InstanceShare } from '../placement/demand.js';

interface Shortfall {
  role: string;
  resource: string;
  /** By one instance. */
  needed: number;
}

export type QuotaBlock = Shortfall &
  (
    | {
        kind: 'limit';
        limit: number;
        consumed: number;
        /** Whether that counts what is only planned. */ planned?: boolean;
        /** To the role's other frameworks. */ offered: number;
      }
    | { kind: 'guarantees'; /** The roles that it is kept for. */ owed: string[]; heldBack: number; free: number }
  );

/** A reservation has counted since it was made, and revocable resources never do. */
export const chargedFor = (resources: readonly Resource[]): Quantities =>
  quantitiesOf(resources.filter((each) => each.type === 'SCALAR' && !each.revocable && reservedRole(each) === '*'));

/** Changes `sum`, and returns it. A negative `times` subtracts. */
export function addCharge(sum: Quantities, charge: Quantities, times = 1): Quantities {
  for (const [name, amount] of Object.entries(charge)) sum[name] = addScalars(quantityIn(sum, name), amount * times);
  return sum;
}

export const heldBy = ({ main, sidecars, executor = [] }: InstanceShare): Resource[] => [
  ...main,
  ...sidecars.flat(),
  ...executor,
];

export class QuotaBudget {
  private readonly spent = new Map<string, Quantities>();
  private readonly guaranteed: RoleRecord[];

  /** `ownOffers` are ours to spend. `unreserved` is what the whole cluster has that is neither in use nor reserved. */
  constructor(
    private readonly roles: ReadonlyMap<string, RoleRecord>,
    private readonly ownOffers: (role: string) => Quantities,
    private readonly unreserved: Quantities,
  ) {
    this.guaranteed = [...roles.values()].filter(hasGuarantees);
  }

  /** A negative `times` gives back. */
  spend(role: string, amounts: Quantities, times = 1): void {
    this.spent.set(role, addCharge(this.spent.get(role) ?? {}, amounts, times));
  }

  blocking(role: string, amounts: Quantities): QuotaBlock | undefined {
    const needs = Object.entries(amounts).map(([resource, needed]) => ({ role, resource, needed }));
    const blocks = [...needs.map((need) => this.overLimit(need)), ...needs.map((need) => this.owedToOthers(need))];
    return blocks.find((block) => block && block.needed > 0);
  }

  private consumed(role: string, resource: string): number {
    const before = quantityIn(this.roles.get(role)?.consumed ?? {}, resource);
    return addScalars(before, quantityIn(this.spent.get(role) ?? {}, resource));
  }

  /** A limit binds only the role that has it, and not the roles within that. */
  private overLimit(need: Shortfall): QuotaBlock | undefined {
    const { role, resource, needed } = need;
    const record = this.roles.get(role);
    if (!record || !Object.hasOwn(record.limits, resource)) return undefined;
    const limit = quantityIn(record.limits, resource);
    const consumed = this.consumed(role, resource);
    const offered = Math.max(
      0,
      addScalars(quantityIn(record.offered, resource), -quantityIn(this.ownOffers(role), resource)),
    );
    const isOver = [consumed, offered, needed].reduce(addScalars) > limit;
    return isOver ? { ...need, kind: 'limit', limit, consumed, planned: this.spent.has(role), offered } : undefined;
  }

  /** Enough is kept free to meet every guarantee, even that of a role with no framework. */
  private owedToOthers(need: Shortfall): QuotaBlock | undefined {
    const { role, resource, needed } = need;
    const unmet = ({ name, guarantees }: RoleRecord): number =>
      Math.max(0, addScalars(quantityIn(guarantees, resource), -this.consumed(name, resource)));
    const owed = this.guaranteed.filter((each) => each.name !== role && unmet(each) > 0);
    const own = this.roles.get(role);
    if (owed.length === 0 || (own && needed <= unmet(own))) return undefined;
    const heldBack = owed.map(unmet).reduce(addScalars);
    const spent = [...this.spent.values()].map((amounts) => -quantityIn(amounts, resource));
    const free = spent.reduce(addScalars, quantityIn(this.unreserved, resource));
    // With less than that free, the guarantees are not what is in the way.
    if (free < needed || addScalars(free, -heldBack) >= needed) return undefined;
    return { ...need, kind: 'guarantees', owed: owed.map(({ name }) => name), heldBack, free };
  }
}

const hasGuarantees = ({ guarantees }: RoleRecord): boolean => Object.values(guarantees).some((amount) => amount > 0);
