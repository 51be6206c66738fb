// The input and output of the containers that can be attached to: sessions, and tasks that have a terminal.
import { randomUUID } from 'node:crypto';
import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import type { CommandInfo, TTYInfo } from '../../generated/types.js';
import { within } from '../../util/within.js';
import { Refusal } from '../http/server.js';
import type { Container } from './container.js';
import type { Spawned } from './processes.js';
import { inTerminal } from './terminal.js';

/** How long a terminal's last output may take to arrive, once its process has ended. */
const DRAIN_MS = 1000;

export interface Switchboard {
  main: Spawned;
  stdin: Writable | undefined;
  outputs: [type: 'STDOUT' | 'STDERR', stream: Readable][];
  /** Resolves when the outputs have closed. */
  drained: Promise<unknown>;
  terminalFile: string | undefined;
  hasInput: boolean;
}

const switchboards = new WeakMap<Container, Switchboard>();

export function switchboardOf(container: Container): Switchboard {
  const found = switchboards.get(container);
  if (!found) throw new Refusal(500, 'I/O switchboard server was disabled for this container');
  return found;
}

export function spawnAttachable(
  container: Container,
  command: CommandInfo,
  tty: TTYInfo | undefined,
  complain?: (line: string) => void,
): Switchboard {
  const terminalFile = tty && join(container.sandbox, `.terminal-${randomUUID()}`);
  const main = container.spawn(
    tty && terminalFile ? inTerminal(command, tty, terminalFile) : command,
    'pipe',
    complain,
  );
  const { stdin, stdout, stderr } = main.child ?? {};
  const outputs: Switchboard['outputs'] =
    stdout && stderr
      ? [
          ['STDOUT', stdout],
          ['STDERR', stderr],
        ]
      : [];
  const drained = Promise.all(outputs.map(([, output]) => new Promise((resolve) => output.once('close', resolve))));
  const switchboard = { main, stdin: stdin?.on('error', () => {}), outputs, drained, terminalFile, hasInput: false };
  switchboards.set(container, switchboard);
  void container.ended.then(() => {
    stdin?.destroy();
    if (terminalFile) rmSync(terminalFile, { force: true });
  });
  return switchboard;
}

/** Starts a container's main process, whose output goes to the sandbox's files with or without a terminal. */
export function spawnMain(container: Container, command: CommandInfo = {}, tty?: TTYInfo): Spawned {
  if (!tty) return container.spawnLogged(command);
  const { main, outputs, drained } = spawnAttachable(container, command, tty);
  for (const [type, output] of outputs) {
    const log = (data: Buffer | string): void => {
      try {
        appendFileSync(join(container.sandbox, type.toLowerCase()), data);
      } catch {
        // The task has removed its own sandbox.
      }
    };
    log('');
    output.on('data', log);
  }
  return { ...main, exited: main.exited.then((status) => within(DRAIN_MS, drained).then(() => status)) };
}
