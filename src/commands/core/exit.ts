// The one place where an error becomes an exit code and a line for a person.
import { CommanderError } from 'commander';
import { MesosError, messageOf, type ErrorCode } from '../../util/errors.js';

const EXIT_CODES: Record<ErrorCode, number> = {
  refused: 1,
  failed: 1,
  aborted: 1,
  invalid: 2,
  not_found: 3,
  ambiguous: 3,
  unreachable: 4,
  unauthorized: 4,
  protocol: 4,
  timeout: 124,
};

/** An error whose exit code does not follow from its kind. */
class CodedExit extends Error {
  constructor(
    readonly exitCode: number,
    message?: string,
  ) {
    super(message);
  }
}

/** Ends a command without a word. */
export class Interruption extends CodedExit {}

/** For `run` and `exec`, whose other exit codes are the task's own: the cluster lost or refused it. */
export class TaskLost extends CodedExit {
  constructor(message: string) {
    super(125, message);
  }
}

export interface Ending {
  exitCode: number;
  complaint?: string;
}

/** Commander's `error: unknown option '--x'\n(Did you mean --y?)`, as one line in our style. */
function usageComplaint(error: CommanderError, helpCommand: string): string {
  const [first = '', hint] = error.message.replace(/^error: /, '').split('\n(Did you mean ');
  const [, flag, reason] = /^option '(?:-\w, )?(\S+)[^']*' argument '.*' is invalid\. (.*)$/s.exec(first) ?? [];
  if (flag) return `${flag}: ${reason}`;
  const sentence = `${first.charAt(0).toUpperCase()}${first.slice(1).replace(/\.$/, '')}.`;
  return hint ? `${sentence} Did you mean ${hint.slice(0, -1)}` : `${sentence} See '${helpCommand}'.`;
}

export function endingOf(error: unknown, helpCommand: string): Ending {
  if (error instanceof CommanderError) {
    if (error.exitCode === 0) return { exitCode: 0 };
    const helpWasShown = error.code === 'commander.help';
    return { exitCode: EXIT_CODES.invalid, complaint: helpWasShown ? undefined : usageComplaint(error, helpCommand) };
  }
  if (error instanceof CodedExit) return { exitCode: error.exitCode, complaint: error.message };
  return { exitCode: error instanceof MesosError ? EXIT_CODES[error.code] : 1, complaint: messageOf(error) };
}
