// What the CLI hands the UI, which is a bundle of its own and knows nothing of the subcommands.
import type { ContextColour } from '../views/colours.js';
import type { Plan } from './actions.js';
import type { DaemonClient } from './daemon-client.js';
import type { FileHost } from './file-host.js';

/** The UI's stand-in for a subcommand's terminal. */
export interface CommandIo {
  /** Fires when the operator leaves the command's output, as Ctrl-C would. */
  signal: AbortSignal;
  /** Takes stdout and stderr alike, as aligned text without colour or cursor movement. */
  write: (text: string) => void;
  /** Answers true, or the word typed for `mustType`; false cancels. */
  confirm: (plan: Plan) => Promise<boolean | string>;
  /** The width that tables should fit. */
  columns: number;
}

/** A `:` line that asks for another cluster. */
export interface ContextSwitch {
  name: string;
  /** Whether the line, run as a command, also makes that context the current one. */
  makesCurrent: boolean;
  open: () => Promise<UiHost>;
}

export interface UiHost extends FileHost {
  /** The UI takes over its `onLinkState`. The CLI closes it after `runUi`. */
  daemon: DaemonClient;
  /** The config file, which may not exist. */
  configPath: string;
  /** Whether `local` was chosen only because no master was named. */
  defaulted?: boolean;
  context?: { name: string; colour: ContextColour | undefined };
  switchIn: (line: string) => ContextSwitch | undefined;
  /** Runs `kill web-1 --grace 5s` against the UI's daemon, and gives its exit code. Errors go to `io.write`. */
  runCommand: (line: string, io: CommandIo) => Promise<number>;
  /** The words that could stand for the last word of the line, which is empty after a space. */
  complete: (line: string) => Promise<string[]>;
  /** Runs a subcommand such as `['exec', '-it', id, '--', 'sh']` on the real terminal, while the UI is suspended. */
  runInTerminal: (args: string[]) => Promise<number>;
}

/** What the UI's bundle exports. The CLI checks first that stdin and stdout are terminals. */
export interface UiProgram {
  /** Resolves when the operator has left and the terminal is restored. */
  runUi: (host: UiHost) => Promise<void>;
}
