import { constants } from 'node:os';

/** Signals as `strsignal` names them on Linux, in order from 1. Executors put these names in their messages. */
const SIGNAL_NAMES = [
  'Hangup',
  'Interrupt',
  'Quit',
  'Illegal instruction',
  'Trace/breakpoint trap',
  'Aborted',
  'Bus error',
  'Floating point exception',
  'Killed',
  'User defined signal 1',
  'Segmentation fault',
  'User defined signal 2',
  'Broken pipe',
  'Alarm clock',
  'Terminated',
  'Stack fault',
  'Child exited',
  'Continued',
  'Stopped (signal)',
  'Stopped',
  'Stopped (tty input)',
  'Stopped (tty output)',
  'Urgent I/O condition',
  'CPU time limit exceeded',
  'File size limit exceeded',
  'Virtual timer expired',
  'Profiling timer expired',
  'Window changed',
  'I/O possible',
  'Power failure',
  'Bad system call',
];

/** The wait status of a child process, as Node reports its end. */
export const toWaitStatus = (code: number | null, signal: NodeJS.Signals | null): number =>
  signal ? constants.signals[signal] : (code ?? 0) << 8;

/** A shell's exit code for a wait status: the code itself, or 128 + N for signal N. */
export const exitCodeOfWaitStatus = (status: number): number =>
  (status & 0x7f) === 0 ? (status >> 8) & 0xff : 128 + (status & 0x7f);

/** `exited with status 3` or `terminated with signal Killed`, in Mesos's words. */
export function describeWaitStatus(status: number): string {
  const signal = status & 0x7f;
  if (signal === 0) return `exited with status ${exitCodeOfWaitStatus(status)}`;
  return `terminated with signal ${SIGNAL_NAMES[signal - 1] ?? signal}`;
}

/** A status update has no field for the exit code: it is only in the message. */
export function exitCodeInMessage(message: string | undefined): number | undefined {
  const [, code, signal] =
    /^(?:Command|Container) (?:exited with status (\d+)|terminated with signal (.+?)(?: \(core dumped\))?$)/.exec(
      message ?? '',
    ) ?? [];
  if (code !== undefined) return Number(code);
  if (signal === undefined) return undefined;
  const number = SIGNAL_NAMES.indexOf(signal) + 1 || Number(/\d+$/.exec(signal)?.[0]);
  return number ? 128 + number : undefined;
}
