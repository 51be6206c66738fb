// Agents in another region than the master's are far away, and often cost more, so a job must ask for them.
import type { JobConstraint, JobSpec } from '../../job/spec.js';
import { regionOf } from '../../mesos/domain.js';
import type { AgentFacts } from './constraints.js';

/** As for Mesos, an agent with no region is in the master's. */
export const isRemote = (agent: Pick<AgentFacts, 'domain'>, homeRegion: string | undefined): boolean =>
  homeRegion !== undefined && (regionOf(agent) ?? homeRegion) !== homeRegion;

const namesRegion = ({ field, operator, value }: JobConstraint): boolean =>
  field === '@region' && Boolean(value) && (operator === 'IS' || operator === 'LIKE' || operator === 'CLUSTER');

/** If so, the constraint itself decides which regions will do. Spreading over regions, or avoiding one, asks for none. */
export const asksForRegion = (spec: JobSpec): boolean => spec.constraints?.some(namesRegion) ?? false;
