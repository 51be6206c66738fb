// What the command line asks of the daemon that it runs in its own process.
import type { Welcome } from './frames.js';

export interface ForegroundDaemon {
  /**
   * `moved` if the cluster has a framework of this name under another spelling of its address, whose folder is now the
   * target's. Rejects if the daemon could not go on.
   */
  ended: Promise<'stopped' | 'moved'>;
  /** Leaves the framework and its tasks as they are. */
  stop: () => void;
}

export interface ForegroundProgram {
  /** Undefined if another daemon has the folder. `say` gets each line of the log. */
  serveInForeground(folder: string, say: (line: string) => void): Promise<ForegroundDaemon | undefined>;
}

export const notReplaceable = ({ pid, version }: Pick<Welcome, 'pid' | 'version'>): string =>
  `The daemon (process ${pid}) is from another build of mesos-ts (${version}) and runs in the foreground, so it is not replaced. Use that build, or restart the daemon from this one through whatever runs it, such as systemctl.`;
