import type { FrameworkInfo } from '../generated/types.js';

export const hasCapability = (framework: FrameworkInfo, type: FrameworkInfo.Capability.Type): boolean =>
  framework.capabilities?.some((capability) => capability.type === type) ?? false;

export const rolesOf = (framework: FrameworkInfo): string[] =>
  hasCapability(framework, 'MULTI_ROLE') ? (framework.roles ?? []) : [framework.role ?? '*'];
