export type ErrorCode =
  /** The cluster said no. */
  | 'refused'
  /** The work was tried and did not succeed. */
  | 'failed'
  /** Bad usage or input. */
  | 'invalid'
  | 'not_found'
  | 'ambiguous'
  /** Nothing answered, or no master leads. */
  | 'unreachable'
  /** The credentials were refused, or do not allow this. */
  | 'unauthorized'
  /** The other side does not speak the protocol. */
  | 'protocol'
  | 'timeout'
  | 'aborted';

/** The one error class. Its message is a line for a person: the cause, then the way out. */
export class MesosError extends Error {
  override readonly name = 'MesosError';
  readonly code: ErrorCode;
  /** The HTTP status, if a reply caused the error. */
  readonly status: number | undefined;

  constructor(code: ErrorCode, message: string, options: { cause?: unknown; status?: number } = {}) {
    super(message, options);
    this.code = code;
    this.status = options.status;
  }

  // The UI is a bundle of its own, with its own copy of this class.
  static override [Symbol.hasInstance](value: unknown): boolean {
    if (this !== MesosError) return super[Symbol.hasInstance](value);
    return value instanceof Error && value.name === 'MesosError';
  }
}

export const invalid = (message: string): MesosError => new MesosError('invalid', message);

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The `code` of a MesosError or of a system error such as ENOENT. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

/** The error to throw for a signal that has fired. */
export function abortError(signal: AbortSignal): MesosError {
  const reason: unknown = signal.reason;
  if (reason instanceof MesosError) return reason;
  const timedOut = reason instanceof Error && reason.name === 'TimeoutError';
  return new MesosError(timedOut ? 'timeout' : 'aborted', timedOut ? 'Timed out.' : 'Cancelled.', { cause: reason });
}
