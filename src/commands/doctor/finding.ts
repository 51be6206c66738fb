import { messageOf } from '../../util/errors.js';

export const STEPS = [
  'address',
  'leader',
  'tls',
  'credentials',
  'role',
  'operator_api',
  'agents',
  'exec',
  'features',
] as const;

export interface Finding {
  step: (typeof STEPS)[number];
  /** After a `warning` the tool works, with something missing. */
  result: 'ok' | 'warning' | 'failed' | 'skipped';
  message: string;
  error?: unknown;
}

export const ok = (step: Finding['step'], message: string): Finding => ({ step, result: 'ok', message });

export const failed = (step: Finding['step'], error: unknown): Finding => ({
  step,
  result: 'failed',
  message: messageOf(error),
  error,
});
