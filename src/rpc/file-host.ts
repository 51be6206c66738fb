// How the UI reads remote files, which it leaves to the command line's bundle.
import type { LogLine } from '../mesos/log-line.js';
import type { Entry } from '../views/files.js';
import type { TaskRow } from '../views/tasks.js';
import type { Progress } from './actions.js';
import type { TaskChoice } from './sandbox-queries.js';

export type Stream = 'stdout' | 'stderr';

export type LogTarget =
  | { kind: 'streams'; tasks: TaskChoice; streams: Stream[] }
  /** One file as it is, with no rotated files before it and no line hidden. */
  | { kind: 'file'; task: string; path: string }
  | { kind: 'agent'; agent: string }
  | { kind: 'master' };

/** A log that is kept current, and of which any part can be read. */
export interface RemoteLog {
  readonly task: TaskRow | undefined;
  readonly file: string;
  /** The offsets of the bytes that it has. Neither ever falls. */
  readonly start: number;
  readonly end: number;
  /** `waiting`: its server is away. `failed`: it will not be tried again. */
  readonly state: 'opening' | 'following' | 'waiting' | 'ended' | 'failed';
  /** A sentence on why it cannot be read, or on what it lacks. */
  readonly problem: string | undefined;
  /** The lines that start in this range. */
  lines: (from: number, to: number) => Promise<LogLine[]>;
}

export interface LogSet {
  /** A job's later tasks are added. */
  logs: RemoteLog[];
  /** How many tasks are over the limit of those that can be followed. */
  leftOut: number;
}

export interface Download {
  folder: string;
  replace: boolean;
  onProgress: (progress: Progress) => void;
}

export interface FileHost {
  /** Follows the logs until `signal` fires. It does not wait long for a silent agent. */
  followLogs: (target: LogTarget, signal: AbortSignal, onChange: () => void) => Promise<LogSet>;
  listFiles: (task: string, folder: string, signal: AbortSignal) => Promise<Entry[]>;
  /** Saves a file, or a folder with all that it holds. */
  download: (
    task: string,
    entry: Entry,
    how: Download,
    signal: AbortSignal,
  ) => Promise<{ message: string; warnings: string[] }>;
}
