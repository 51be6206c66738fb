// How the UI reads remote files, which it leaves to the command line's bundle.

export interface FileHost {
  /** Resolves when the task has ended and all is read, or `signal` fires. */
  followLogs: (
    task: string,
    options: { stderr: boolean; lines: number; signal: AbortSignal },
    onText: (text: string) => void,
  ) => Promise<void>;
}
