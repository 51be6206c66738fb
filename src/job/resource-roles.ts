// What a job's `resourceRoles` come to, given the roles of our framework.
import { printable, shellQuote } from '../util/text.js';
import type { JobSpec } from './spec.js';

/** A role is also offered what is reserved for the roles above it. */
const isOurs = (role: string, ourRoles: readonly string[]): boolean =>
  role === '*' || ourRoles.some((ours) => `${ours}/`.startsWith(`${role}/`));

/** Undefined if the job may use any resources, as it does when it names no role that we could be offered. */
export function rolesInForce({ resourceRoles = [] }: JobSpec, ourRoles: readonly string[]): string[] | undefined {
  const roles = resourceRoles.filter((role) => isOurs(role, ourRoles));
  return roles.length > 0 ? roles : undefined;
}

export function foreignRolesWarning(spec: JobSpec, ourRoles: readonly string[]): string | undefined {
  const [first] = spec.resourceRoles ?? [];
  if (first === undefined || rolesInForce(spec, ourRoles)) return undefined;
  const field = spec.origin ? 'acceptedResourceRoles' : 'resourceRoles';
  const flags = [first, ...ourRoles].map((role) => `--role ${shellQuote(role)}`);
  return printable(
    `${field} of ${spec.id} names no role of this framework, so it runs on any resources. To hold it to those of ${first}, run 'mesos-ts start ${flags.join(' ')} --update'.`,
  );
}
