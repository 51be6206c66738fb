// A pseudo-terminal without native code: `script` makes one, and `stty` sets its size.
import { spawnSync } from 'node:child_process';
import { closeSync, constants, openSync, readFileSync } from 'node:fs';
import type { CommandInfo, TTYInfo } from '../../generated/types.js';
import { sleep } from '../../util/async.js';
import { shellQuote } from '../../util/text.js';
import { variablesOf } from './processes.js';
import { TASK_PATH } from './task-path.js';

const NAME_POLL_MS = 20;

const sizeArguments = ({ rows, columns }: TTYInfo.WindowSize): string[] => [
  'rows',
  String(rows),
  'cols',
  String(columns),
];

/** Wraps a command so that it runs on a terminal, whose name it first writes to `nameFile`. */
export function inTerminal(command: CommandInfo, { window_size }: TTYInfo, nameFile: string): CommandInfo {
  const { shell = true, value = '', arguments: args = [] } = command;
  const words = shell ? ['/bin/sh', '-c', value] : [value, ...args.slice(1)];
  const { SHELL } = variablesOf(command);
  const inner = [
    window_size && `command -p stty ${sizeArguments(window_size).join(' ')}`,
    `command -p tty > ${shellQuote(nameFile)}`,
    SHELL === undefined ? 'unset SHELL' : `SHELL=${shellQuote(SHELL)}`,
    `exec ${words.map(shellQuote).join(' ')}`,
  ];
  const line = shellQuote(inner.filter(Boolean).join('; '));
  const script = 'SHELL=/bin/sh exec "$(command -pv script || echo script)"';
  if (process.platform === 'linux')
    return { environment: command.environment, value: `${script} -qec ${line} /dev/null` };
  // BSD's script refuses a socket for its input, and Node's pipes are sockets.
  const bsd = `${script} -q /dev/null /bin/sh -c ${line} < <(cat)`;
  return { environment: command.environment, shell: false, value: '/bin/bash', arguments: ['bash', '-c', bsd] };
}

function terminalName(nameFile: string): string | undefined {
  try {
    return /^(\/dev\/(?:pts\/|ttys)\d+)\n/.exec(readFileSync(nameFile, 'utf8'))?.[1];
  } catch {
    return undefined;
  }
}

/** Waits for the terminal to exist, unless `ended` fires. */
export async function resizeTerminal(nameFile: string, size: TTYInfo.WindowSize, ended: AbortSignal): Promise<void> {
  for (; !ended.aborted; await sleep(NAME_POLL_MS)) {
    const name = terminalName(nameFile);
    if (!name) continue;
    try {
      const terminal = openSync(name, constants.O_RDONLY | constants.O_NOCTTY);
      spawnSync('stty', sizeArguments(size), { stdio: [terminal, 'ignore', 'ignore'], env: { PATH: TASK_PATH } });
      closeSync(terminal);
    } catch {
      // The command has just ended.
    }
    return;
  }
}
