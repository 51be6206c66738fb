// Marathon's constraints. Some judge an agent alone; others count the job's tasks on agents like it.
import { RE2JS } from 're2js';
import type { Attribute, DomainInfo } from '../../generated/types.js';
import type { JobConstraint } from '../../job/spec.js';
import { regionOf } from '../../mesos/domain.js';
import { formatAmount, summarizeAttributes } from '../../mesos/resource-summary.js';
import { invalid, messageOf } from '../../util/errors.js';
import { quote } from '../../util/text.js';

export interface AgentFacts {
  hostname: string;
  attributes?: Attribute[];
  domain?: DomainInfo;
}

export function fieldValue(agent: AgentFacts, field: string): string | null {
  if (field === 'hostname' || field === '@hostname') return agent.hostname;
  if (field === '@region') return regionOf(agent) ?? null;
  if (field === '@zone') return agent.domain?.fault_domain?.zone.name ?? null;
  const attribute = agent.attributes?.find(({ name }) => name === field);
  if (!attribute) return null;
  return attribute.text?.value ?? formatAmount('', summarizeAttributes([attribute])[field] ?? '');
}

/** Whether it caps the number of tasks for each value. */
export const isLimit = ({ operator }: JobConstraint): boolean => operator === 'UNIQUE' || operator === 'MAX_PER';

/** RE2 runs in linear time, so no pattern can stall the daemon. */
function wholeMatch(pattern: string): (value: string) => boolean {
  let regex: RE2JS;
  try {
    regex = RE2JS.compile(pattern);
  } catch (error) {
    throw invalid(`The constraint's pattern ${quote(pattern)} is not valid RE2: ${messageOf(error)}`);
  }
  const known = new Map<string, boolean>();
  return (value) => {
    if (!known.has(value)) known.set(value, regex.matches(value));
    return known.get(value) === true;
  };
}

const sameValue = (a: string, b: string): boolean =>
  a === b ||
  (/^[\d.]+$/.test(a) && /^[\d.]+$/.test(b) && Math.round(Number(a) * 1000) === Math.round(Number(b) * 1000));

/** One constraint, with the count of the job's tasks for each value of its field. */
export class Rule {
  readonly text: string;
  /** Whether a value that is refused now may be allowed after more tasks are placed. */
  readonly balances: boolean;
  private readonly counts = new Map<string, number>();
  /** How many values have each count, which gives the lowest count without a search. */
  private readonly valuesWithCount: number[] = [0];
  private lowest = 0;
  private readonly matches: ((value: string) => boolean) | undefined;

  /** `expectedGroups` stands in for the number that a GROUP_BY leaves out. */
  constructor(
    readonly constraint: JobConstraint,
    private readonly expectedGroups = 0,
  ) {
    const { field, operator, value } = constraint;
    this.text = [field, operator, value].filter(Boolean).join(' ');
    this.balances = operator === 'GROUP_BY';
    this.matches = operator === 'LIKE' || operator === 'UNLIKE' ? wholeMatch(value ?? '') : undefined;
  }

  /** Makes a group known that has room, so that it is filled before the others grow. */
  offer(value: string): void {
    if (this.counts.has(value)) return;
    this.counts.set(value, 0);
    this.valuesWithCount[0] = (this.valuesWithCount[0] ?? 0) + 1;
    this.lowest = 0;
  }

  add(value: string | null): void {
    if (value === null) return;
    this.offer(value);
    const count = this.counts.get(value) ?? 0;
    this.counts.set(value, count + 1);
    this.valuesWithCount[count] = (this.valuesWithCount[count] ?? 0) - 1;
    this.valuesWithCount[count + 1] = (this.valuesWithCount[count + 1] ?? 0) + 1;
  }

  allows(value: string | null): boolean {
    const { operator, value: wanted } = this.constraint;
    if (value === null) return operator === 'UNLIKE';
    const count = this.counts.get(value) ?? 0;
    switch (operator) {
      case 'LIKE':
      case 'UNLIKE':
        return this.matches?.(value) === (operator === 'LIKE');
      case 'IS':
        return sameValue(value, wanted ?? '');
      case 'CLUSTER':
        return wanted ? sameValue(value, wanted) : this.counts.size === 0 || count > 0;
      case 'UNIQUE':
        return count === 0;
      case 'MAX_PER':
        return count < Number(wanted);
      case 'GROUP_BY':
        return (
          count === 0 || (this.counts.size >= (Number(wanted) || this.expectedGroups) && count <= this.lowestCount())
        );
    }
  }

  private lowestCount(): number {
    while (!this.valuesWithCount[this.lowest]) this.lowest++;
    return this.lowest;
  }
}
