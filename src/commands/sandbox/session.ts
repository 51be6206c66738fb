// What `exec`, `attach` and `run -t` share: a container's output, our input, and the keyboard's modes.
import { constants } from 'node:os';
import { ReadStream } from 'node:tty';
import type { agent, ContainerID } from '../../generated/types.js';
import { attachRefusalOf } from '../../mesos/container-refusals.js';
import { nestContainerIds } from '../../mesos/ids.js';
import { shortState } from '../../mesos/task-states.js';
import { abortable, deferred } from '../../util/async.js';
import { codeOf, messageOf } from '../../util/errors.js';
import { within } from '../../util/within.js';
import type { Cli } from '../core/cli.js';
import { TaskLost } from '../core/exit.js';
import type { Output } from '../core/io.js';
import { TaskOutput } from './output.js';
import type { TaskSandbox } from './sandboxes.js';
import { sessionInput } from './session-input.js';

/** How long the agent may take to confirm that our input has ended, which makes room for the next writer. */
const INPUT_END_MS = 2000;

/** Undoes what a program that is cut off may have left on. */
const RESET_MODES = [
  // Leaving the alternate screen restores the cursor, so one is saved in case we are not on that screen.
  '\x1b7\x1b[?1049l',
  // The scrolling region, whose reset moves the cursor.
  '\x1b7\x1b[r\x1b8',
  // Colours, the hidden cursor, and the application modes of the arrows and the keypad.
  '\x1b[0m\x1b[?25h\x1b[?1l\x1b>',
  // Reports of the mouse, the focus and pastes.
  '\x1b[?1000;1002;1003;1004;1006;2004l',
].join('');

export interface Session {
  container_id: ContainerID;
  output: AsyncIterable<agent.ProcessIO>;
  /** Where the container's stdout goes. */
  screen: Output;
  interactive: boolean;
  tty: boolean;
  /** Whether the detach keys work. */
  detachable?: boolean;
}

/** Waits for the task to start. Gives nothing if it has ended. */
export async function runningContainer(sandbox: TaskSandbox): Promise<ContainerID | undefined> {
  if (sandbox.task.state === 'TASK_STAGING' || sandbox.task.state === 'TASK_STARTING') {
    await sandbox.waitFor('TASK_RUNNING');
    await sandbox.refresh();
  }
  const { task, container_ids } = sandbox.place;
  if (task.ended) return undefined;
  const id = nestContainerIds(container_ids);
  if (!id) throw new TaskLost(`The container of ${task.name} is not known: its state is ${shortState(task.state)}.`);
  // Reading a file first bounds the wait for a silent agent, which a stream cannot.
  await sandbox.read('stdout', 0, 0).catch((error: unknown) => {
    if (codeOf(error) === 'unreachable') throw error;
  });
  return id;
}

export const hasEnded = ({ task }: TaskSandbox): TaskLost =>
  new TaskLost(`${task.name} has ended (${shortState(task.state)}). 'ls' and 'logs' still work.`);

/** The other exit codes of a session are its program's own, so what the agent refuses gets 125. */
export function throwAsLost(error: unknown): never {
  const fromAgent = ['refused', 'not_found', 'unreachable'].includes(codeOf(error) ?? '');
  throw fromAgent ? new TaskLost(messageOf(error)) : error;
}

async function show(cli: Cli, { output, screen, tty }: Session, signal: AbortSignal): Promise<void> {
  const { stderr, ui } = cli.io;
  // With a terminal, its escape sequences are what was asked for.
  const outputs = {
    STDOUT: new TaskOutput(screen, cli.forPeople && !tty, signal),
    STDERR: new TaskOutput(stderr, (stderr.isTTY === true || ui !== undefined) && !tty, signal),
  };
  for await (const { data } of output) {
    signal.throwIfAborted();
    if (data?.data && (data.type === 'STDOUT' || data.type === 'STDERR')) await outputs[data.type].write(data.data);
  }
  await Promise.all([outputs.STDOUT.end(), outputs.STDERR.end()]);
}

/** Never resolves. It rejects only if the session cannot go on without its input. */
async function inputRefusal(cli: Cli, name: string, interactive: boolean, sent: Promise<void>): Promise<never> {
  await sent.catch((error: unknown) => {
    if (attachRefusalOf(error) === 'has_writer') {
      throw new TaskLost(
        `Someone else is attached to ${name}, or was until their connection broke, and Mesos allows only one writer. Use 'exec -it' or 'logs --follow'.`,
      );
    }
    // Any other failure is a command that ended before it had read its input.
    if (interactive && codeOf(error) === 'unauthorized')
      cli.warn(`Input does not reach the command. ${messageOf(error)}`);
  });
  return new Promise(() => {});
}

/** Carries input and output until the output ends or the user detaches. */
export async function converse(cli: Cli, sandbox: TaskSandbox, session: Session): Promise<'ended' | 'detached'> {
  const { container_id, screen, interactive, tty, detachable = false } = session;
  const { stdin } = cli.io;
  const client = sandbox.agent;
  const keyboard = interactive && tty && stdin instanceof ReadStream ? stdin.setRawMode(true) : undefined;
  const input = sessionInput(container_id, {
    stdin: interactive ? stdin : undefined,
    window: tty ? screen : undefined,
    detachable: detachable && keyboard !== undefined,
  });
  // After an input stream that broke off, Mesos never takes another. So this one outlives any signal, to end in order.
  const sent = client.input(input.calls);
  const hungUp = deferred<'hung_up'>();
  const hangUp = (): void => hungUp.resolve('hung_up');
  keyboard?.on('end', hangUp).on('error', hangUp);
  if (keyboard) process.on('SIGHUP', hangUp);
  const leaving = new AbortController();
  let outcome: 'ended' | 'detached' | 'hung_up' | undefined;
  try {
    const ended = show(cli, session, leaving.signal).then(() => 'ended' as const);
    const detached = input.detached.then(() => 'detached' as const);
    const refused = inputRefusal(cli, sandbox.task.name, interactive, sent);
    outcome = await abortable(Promise.race([ended, detached, hungUp.promise, refused]), sandbox.signal);
  } finally {
    leaving.abort();
    input.stop();
    if (outcome !== 'ended') await within(INPUT_END_MS, Promise.allSettled([sent]));
    if (tty && screen.isTTY) screen.write(outcome === 'ended' ? RESET_MODES : `${RESET_MODES}\n`);
    keyboard?.setRawMode(false).off('end', hangUp).off('error', hangUp);
    process.off('SIGHUP', hangUp);
  }
  // As with any hang-up, nothing is tidied up, so the task runs on.
  return outcome === 'hung_up' ? process.exit(128 + constants.signals.SIGHUP) : outcome;
}
