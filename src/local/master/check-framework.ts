// Why Mesos would refuse a framework or a role, in its words.
import type { FrameworkInfo } from '../../generated/types.js';
import { hasCapability } from '../../mesos/frameworks.js';
import { idProblem } from '../../mesos/ids.js';
import { frameworkIdOf } from '../messages.js';
import type { Master } from './state.js';

export type Problem = string | undefined;

const MAX_SECONDS = 2 ** 63 / 1e9;

export const prefixed = (prefix: string, problem: Problem): Problem => problem && prefix + problem;

export function firstProblem<T>(items: readonly T[] | undefined, check: (item: T) => Problem): Problem {
  for (const item of items ?? []) {
    const problem = check(item);
    if (problem) return problem;
  }
  return undefined;
}

export const firstRepeat = (items: readonly string[]): string | undefined =>
  items.find((item, index) => items.indexOf(item) < index);

export function mesosIdProblem(id: string): Problem {
  if (!idProblem(id)) return undefined;
  if (id === '') return 'ID must not be empty';
  if (Buffer.byteLength(id) > 255) return 'ID must not be greater than 255 characters';
  return /^\.\.?$/.test(id) ? `'${id}' is disallowed` : `'${id}' contains invalid characters`;
}

export function roleProblem(role: string): Problem {
  if (role === '*') return undefined;
  if (role === '') return 'Role names cannot be the empty string';
  if (role.startsWith('/')) return `Role '${role}' cannot start with a slash`;
  if (role.endsWith('/')) return `Role '${role}' cannot end with a slash`;
  if (role.includes('//')) return `Role '${role}' cannot contain two adjacent slashes`;
  return firstProblem(role.split('/'), (name) => {
    if (['.', '..', '*'].includes(name)) return `Role '${role}' cannot include '${name}' as a component`;
    if (name.startsWith('-')) return `Role component '${name}' is invalid because it starts with a dash`;
    if (/[\x00\x08-\x0d \x7f]/.test(name))
      return `Role component '${name}' is invalid because it contains backspace or whitespace`;
    return undefined;
  });
}

function rolesProblem(info: FrameworkInfo): Problem {
  const { role, roles = [] } = info;
  if (!hasCapability(info, 'MULTI_ROLE')) {
    if (roles.length > 0) return "'FrameworkInfo.roles' must not be set when the framework is not MULTI_ROLE capable";
    return prefixed("'FrameworkInfo.role' is not a valid role: ", roleProblem(role ?? '*'));
  }
  if (role !== undefined) return "'FrameworkInfo.role' must not be set when the framework is MULTI_ROLE capable";
  const repeated = firstRepeat(roles);
  if (repeated !== undefined) return `'FrameworkInfo.roles' contains duplicate items: { ${repeated} }`;
  return prefixed("'FrameworkInfo.roles' contains invalid role: ", firstProblem(roles, roleProblem));
}

export function frameworkProblem({ removedFrameworkIds, settings }: Master, info: FrameworkInfo): Problem {
  const id = frameworkIdOf(info);
  const { failover_timeout = 0 } = info;
  if (!(Math.abs(failover_timeout) <= MAX_SECONDS))
    return `The framework failover_timeout (${failover_timeout}) is invalid`;
  if (removedFrameworkIds.has(id) || settings.formerMasterIds.some((masterId) => id.startsWith(masterId))) {
    return 'Framework has been removed';
  }
  return rolesProblem(info) ?? (id ? mesosIdProblem(id) : undefined);
}

export function changeProblem(before: FrameworkInfo, after: FrameworkInfo): Problem {
  if (before.principal !== after.principal) return "Changing framework's principal is not allowed.";
  const field = (['user', 'checkpoint'] as const).find((name) => before[name] !== after[name]);
  return (
    field &&
    `Updating 'FrameworkInfo.${field}' is unsupported; attempted to update from '${before[field]}' to '${after[field]}'`
  );
}
