import type { JobSpec } from '../job/spec.js';
import type { SubjectKind } from '../views/reasons.js';

/** With neither `name` nor `job`, it asks what needs attention in the whole cluster. */
export interface WhyQuery {
  name?: string;
  kind?: SubjectKind;
  /** A task that does not exist yet, and the role that it would have. By default that is any of our framework's. */
  job?: JobSpec;
  role?: string;
  /** Answers from what is known of the master's roles and offers, rather than waiting for it. */
  quick?: boolean;
}
