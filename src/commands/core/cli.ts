import type { Command } from 'commander';
import { formatDuration } from '../../mesos/durations.js';
import type { ActionInput, ActionName, ActionOutput, Progress } from '../../rpc/actions.js';
import { DaemonClient } from '../../rpc/daemon-client.js';
import type { Target } from '../../rpc/target.js';
import { abortable, MAX_TIMER_MS } from '../../util/async.js';
import { MesosError } from '../../util/errors.js';
import { printable } from '../../util/text.js';
import { resolveTarget, type GlobalOptions } from '../settings/target.js';
import type { Io } from './io.js';
import { ProgressLine, type ProgressUnit } from './progress.js';

export type Options = GlobalOptions & {
  json?: boolean;
  quiet?: boolean;
  yes?: boolean;
  confirm?: string;
  debug?: boolean;
  /** Milliseconds. */
  timeout?: number;
};

/** JSON leaves these as they are, and a terminal would act on them. */
const RAW_IN_JSON = /[\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;

export const safeJson = (json: string): string =>
  json.replace(RAW_IN_JSON, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);

export interface CommandEntry {
  group: string;
  summary: string;
  /** `register` adds the module's commands to the program. */
  load: () => Promise<{ register: (program: Command, cli: Cli) => void }>;
}

/** Some commands run or complete others, so they are handed the table that they are in. */
export interface Commands {
  find: (name: string) => Promise<CommandEntry | undefined>;
  all: () => Promise<Map<string, CommandEntry>>;
}

/** What one run of one command has to work with. */
export class Cli {
  /** The global options, wherever on the line they stood. */
  options: Options = {};
  /** For a command that ends badly with nothing more to say. Otherwise, throw a MesosError. */
  exitCode = 0;
  private readonly ending = new AbortController();
  private readonly opened: DaemonClient[] = [];
  private deadline: NodeJS.Timeout | undefined;
  private resolved: Promise<Target> | undefined;
  private attached: Promise<DaemonClient> | undefined;
  private progressLine: ProgressLine | undefined;

  constructor(
    readonly io: Io,
    readonly commands: Commands,
  ) {
    if (io.signal.aborted) this.ending.abort(io.signal.reason);
    io.signal.addEventListener('abort', () => this.ending.abort(io.signal.reason), { once: true });
  }

  /** Fires on Ctrl-C, SIGTERM and `--timeout`, and when nobody reads the output any more. */
  get signal(): AbortSignal {
    return this.ending.signal;
  }

  /** Whether a person reads the output, rather than a program. */
  get forPeople(): boolean {
    return this.io.stdout.isTTY === true || this.io.ui !== undefined;
  }

  begin(options: Options): void {
    this.options = options;
    if (options.timeout !== undefined) this.expireAfter(options.timeout);
  }

  /** Replaces the deadline that `--timeout` set. */
  expireAfter(timeout: number): void {
    clearTimeout(this.deadline);
    const expire = (): void =>
      this.ending.abort(new MesosError('timeout', `Timed out after ${formatDuration(timeout)}.`));
    this.deadline = setTimeout(expire, Math.min(timeout, MAX_TIMER_MS));
  }

  close(): void {
    clearTimeout(this.deadline);
    this.progressLine?.clear();
    for (const daemon of this.opened) daemon.close();
  }

  target({ startLocal = true } = {}): Promise<Target> {
    return (this.resolved ??= this.io.ui
      ? Promise.resolve(this.io.ui.daemon.target)
      : resolveTarget(this.options, false, { startLocal, notify: (line) => this.note(line) }));
  }

  /** Starts the daemon if it is not running. */
  daemon(): Promise<DaemonClient> {
    return (this.attached ??= this.io.ui
      ? Promise.resolve(this.io.ui.daemon)
      : this.target().then((target) => this.attach(target)));
  }

  /** Makes `daemon()` the one of another target, such as an ephemeral one. */
  attach(target: Target): Promise<DaemonClient> {
    return (this.attached = DaemonClient.open(target, this.signal).then((daemon) => this.keep(daemon)));
  }

  async daemonIfRunning(): Promise<DaemonClient | undefined> {
    const daemon = await DaemonClient.openIfRunning(await this.target({ startLocal: false }), this.signal);
    if (daemon) this.attached = Promise.resolve(this.keep(daemon));
    return daemon;
  }

  /** Asks first where the action must, and shows its progress. */
  async act<Name extends ActionName>(name: Name, input: ActionInput<Name>): Promise<ActionOutput<Name>> {
    const daemon = await this.daemon();
    return daemon.act(name, input, {
      signal: this.signal,
      onProgress: (progress) => this.progress(progress, name === 'message' ? 'bytes' : 'items'),
      confirm: async (plan) => (await import('./ask.js')).confirmPlan(this, plan),
    });
  }

  /** Says how an action ended: as JSON, as the ids that it touched, or in words. */
  report(output: { message: string }, ids: readonly string[] = []): void {
    if (this.options.json) this.printJson(output);
    else if (this.options.quiet) for (const id of ids) this.print(id);
    else this.note(output.message);
  }

  /** Call it before a read of the file `-` that blocks. No handler could run meanwhile, so Ctrl-C gets its default back. */
  willBlockOnStdin(): void {
    if (this.io.ui) throw new MesosError('invalid', 'There is no standard input here. Name a file.');
    this.io.releaseSignals?.();
  }

  /** Raw data for stdout. It resolves when there is room for more. */
  async write(data: string | Uint8Array): Promise<void> {
    const { stdout } = this.io;
    this.progressLine?.clear();
    if (!stdout.write(data)) await abortable(new Promise((resolve) => stdout.once('drain', resolve)), this.signal);
  }

  /** One line of data. */
  print(line: string): void {
    this.printRaw(printable(line));
  }

  /** One line that is already safe for a terminal. */
  printRaw(line: string): void {
    this.progressLine?.clear();
    this.io.stdout.write(`${line}\n`);
  }

  printJson(value: unknown): void {
    this.printRaw(safeJson(JSON.stringify(value, null, this.forPeople ? 2 : undefined)));
  }

  /** One line for a person, on stderr. */
  note(line: string): void {
    this.progressLine?.clear();
    this.io.stderr.write(`${printable(line)}\n`);
  }

  /** A note that `-q` and `--json` leave out. */
  inform(line: string): void {
    if (!this.options.quiet && !this.options.json) this.note(line);
  }

  warn(line: string): void {
    this.note(`Warning: ${line}`);
  }

  /** Shows on a terminal only, until the next output. */
  progress(progress: Progress, unit: ProgressUnit = 'items'): void {
    if (progress.warning) return this.warn(progress.message);
    if (!this.io.stderr.isTTY || process.env['TERM'] === 'dumb') return;
    (this.progressLine ??= new ProgressLine(this.io.stderr)).show(progress, unit);
  }

  clearProgress(): void {
    this.progressLine?.clear();
  }

  private keep(daemon: DaemonClient): DaemonClient {
    this.opened.push(daemon);
    daemon.onLinkState = (state) => {
      if (state === 'stopped') this.progress({ message: "The daemon was stopped. Waiting for 'mesos-ts start'…" });
      else this.clearProgress();
    };
    return daemon;
  }
}
