// What the master must be told again on every SUBSCRIBE and UPDATE_FRAMEWORK, since it drops what is not restated.
import { userInfo } from 'node:os';
import type { FrameworkInfo, scheduler } from '../../generated/types.js';
import { rolesOf } from '../../mesos/frameworks.js';
import type { FrameworkUpdate, SchedulerOptions } from './types.js';

const CAPABILITIES = ['MULTI_ROLE', 'RESERVATION_REFINEMENT', 'PARTITION_AWARE', 'TASK_KILLING_STATE'] as const;

/** A value: each change gives a new one, so that a refused change is easy to take back. */
export interface Registration {
  readonly framework: FrameworkInfo;
  /** `true` covers roles that are added later, too. */
  readonly suppressed: true | readonly string[];
  readonly offerConstraints?: scheduler.OfferConstraints;
}

export function localUser(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under a uid that has no name.
    return process.env['USER'] ?? 'nobody';
  }
}

function suppressedRoles({ framework, suppressed }: Registration): string[] {
  return rolesOf(framework).filter((role) => suppressed === true || suppressed.includes(role));
}

export function firstRegistration({ framework, suppressed }: SchedulerOptions): Registration {
  const { role, ...info } = framework;
  const capabilities = framework.capabilities ?? CAPABILITIES.map((type) => ({ type }));
  const multiRole = capabilities.some(({ type }) => type === 'MULTI_ROLE');
  // Mesos refuses `role` with that capability, and `roles` without it.
  const roles = framework.roles
    ? { capabilities: multiRole ? capabilities : [...capabilities, { type: 'MULTI_ROLE' as const }] }
    : { capabilities, ...(multiRole ? { roles: [role ?? '*'] } : { role }) };
  return { framework: { ...info, user: framework.user ?? localUser(), ...roles }, suppressed: suppressed || [] };
}

export function updated(registration: Registration, update: FrameworkUpdate): Registration {
  const { suppressed = registration.suppressed, offerConstraints = registration.offerConstraints } = update;
  return {
    framework: { ...registration.framework, ...update.framework },
    suppressed: suppressed || [],
    offerConstraints,
  };
}

/** The registration once the master has taken `call`, if that is one that changes it. */
export function afterCall(registration: Registration, call: scheduler.Call): Registration {
  if (call.type !== 'SUPPRESS' && call.type !== 'REVIVE') return registration;
  const named = (call.suppress ?? call.revive)?.roles ?? [];
  if (named.length === 0) return { ...registration, suppressed: call.type === 'SUPPRESS' || [] };
  const others = suppressedRoles(registration).filter((role) => !named.includes(role));
  return { ...registration, suppressed: call.type === 'SUPPRESS' ? [...others, ...named] : others };
}

export function restated(registration: Registration): scheduler.Call.Subscribe {
  const roles = rolesOf(registration.framework);
  // Constraints on a role that the framework has left would get the whole call refused.
  const constraints = Object.entries(registration.offerConstraints?.role_constraints ?? {}).filter(([role]) =>
    roles.includes(role),
  );
  const suppressed = suppressedRoles(registration);
  return {
    framework_info: registration.framework,
    suppressed_roles: suppressed.length > 0 ? suppressed : undefined,
    offer_constraints: constraints.length > 0 ? { role_constraints: Object.fromEntries(constraints) } : undefined,
  };
}
