// Framework messages: to one task, or to all of a job's.
import { Option, type Command } from 'commander';
import { parseMegabytes } from '../../mesos/sizes.js';
import { reduceReplies, REDUCERS } from '../../messages/reduce.js';
import type { Delivery } from '../../rpc/messages.js';
import { invalid, MesosError } from '../../util/errors.js';
import { count, listSome, printable } from '../../util/text.js';
import type { Column } from '../../views/columns.js';
import { messageText } from '../../views/messages.js';
import type { Cli } from '../core/cli.js';
import { examples, reader } from '../core/options.js';
import { printTable } from '../core/table.js';
import { withPayload } from './payload.js';

const REPLY_MS = 10_000;
/** What a broadcast gets beyond `--timeout`, in which to learn who was silent. */
const TALLY_MS = 3000;

interface SendOptions {
  file?: string;
  as?: string;
  reply?: boolean;
  chunkSize?: number;
}

const nameOf = (delivery: Delivery): string => delivery.name ?? delivery.task_id ?? 'the executor';
const replyOf = ({ reply }: Delivery): string => (reply ? messageText(reply) : '');

const REPLY_COLUMNS: Column<Delivery>[] = [
  { key: 'task', text: nameOf },
  { key: 'reply', text: replyOf },
];

/** Unlike other sizes, a bare number is bytes: no chunk is megabytes long. */
function parseChunkSize(text: string): number {
  const bytes = /^\d+$/.test(text) ? Number(text) : Math.floor(parseMegabytes(text) * 2 ** 20);
  if (bytes < 1) throw invalid('A chunk holds at least one byte.');
  return bytes;
}

function addSendOptions(command: Command): Command {
  return command
    .argument('[text]', 'what to send')
    .option('--file <file>', 'send this file, of up to 256 MiB; - is standard input')
    .option('--as <name>', 'save the bytes under this name in the sandbox, instead of writing them to stdin')
    .option('--reply', 'wait for the reply (10s, or --timeout) and print it')
    .option('--chunk-size <size>', 'the size of each piece: bytes, or 64K, 1M', reader(parseChunkSize));
}

/** A program gets the text as it came. A terminal gets its lines, with nothing in them that it would act on. */
async function printText(cli: Cli, text: string): Promise<void> {
  const lines = text.replace(/\n$/, '');
  await cli.write(`${cli.forPeople ? lines.split('\n').map(printable).join('\n') : lines}\n`);
}

async function message(
  cli: Cli,
  words: (string | undefined)[],
  { file, as, reply, chunkSize, agent, executor }: SendOptions & { agent?: string; executor?: string },
): Promise<void> {
  // An executor's exact name has its agent in it.
  if (agent === undefined ? executor?.includes('/') === false : executor === undefined)
    throw invalid('--agent and --executor go together.');
  const [task, text, extra] = executor === undefined ? words : [undefined, ...words];
  if (extra !== undefined) throw invalid('Name a task, or give --agent and --executor, but not both.');
  if (task === undefined && executor === undefined) throw invalid('Name the task to send to.');

  const { timeout } = cli.options;
  const replyWithinMs = reply ? (timeout === undefined ? REPLY_MS : timeout + TALLY_MS) : undefined;
  const delivery = await withPayload(cli, { text, file }, (payload) =>
    cli.act('message', { task, agent, executor, payload, as, replyWithinMs, chunkBytes: chunkSize }),
  );
  if (delivery.error) throw new MesosError('failed', delivery.error);
  if (delivery.reply && !cli.options.json) await printText(cli, replyOf(delivery));
  else cli.report(delivery, delivery.task_id ? [delivery.task_id] : []);
}

/** One line for each reason, naming the tasks that it holds for. */
function nameFailures(cli: Cli, failed: Delivery[]): void {
  const names = new Map<string | null, string[]>();
  for (const delivery of failed) {
    if (!names.has(delivery.error)) names.set(delivery.error, []);
    names.get(delivery.error)?.push(nameOf(delivery));
  }
  for (const [error, tasks] of names) cli.note(`${listSome(tasks, 100)}: ${error}`);
}

async function broadcast(
  cli: Cli,
  job: string,
  text: string | undefined,
  { file, as, reply, chunkSize, reduce }: SendOptions & { reduce?: Parameters<typeof reduceReplies>[0] },
): Promise<void> {
  const { timeout, json } = cli.options;
  const replyWithinMs = reply || reduce ? (timeout ?? REPLY_MS) : undefined;
  if (replyWithinMs !== undefined && timeout !== undefined) cli.expireAfter(timeout + TALLY_MS);
  const output = await withPayload(cli, { text, file }, (payload) =>
    cli.act('broadcast', { job, payload, as, replyWithinMs, chunkBytes: chunkSize }),
  );
  const deliveries = output.deliveries.toSorted((a, b) => (a.index ?? 0) - (b.index ?? 0));
  const failed = deliveries.filter((delivery) => delivery.error !== null);
  const served = deliveries.filter((delivery) => delivery.error === null);
  // A sum with a part missing would pass for the whole, so there is none.
  const result = reduce && failed.length === 0 ? reduceReplies(reduce, served.map(replyOf)) : null;

  if (json) cli.printJson({ message: output.message, result, deliveries });
  else if (result !== null) await printText(cli, result);
  else if (reply) await printTable(cli, REPLY_COLUMNS, served, (delivery) => delivery.task_id ?? '');
  else if (failed.length === 0)
    cli.report(
      output,
      served.flatMap((delivery) => delivery.task_id ?? []),
    );
  if (failed.length === 0) return;
  nameFailures(cli, failed);
  const what = replyWithinMs === undefined ? 'get the message' : 'answer';
  throw new MesosError('failed', `${failed.length} of ${count(deliveries.length, 'task')} did not ${what}.`);
}

export function register(program: Command, cli: Cli): void {
  addSendOptions(program.command('message').argument('[task]', 'a task launched with -i, or with your own executor'))
    .description('Send a message to a task. With -i it arrives on stdin as a line, and each line of stdout is a reply.')
    .option('--agent <agent>', 'with --executor, in place of a task')
    .option('--executor <executor>', 'an executor of your own, by its id')
    .addHelpText('after', examples('message echo hello --reply', 'message trainer --file model.bin --as model.bin'))
    .action((task: string | undefined, text: string | undefined, options: SendOptions) =>
      message(cli, [task, text], options),
    );

  addSendOptions(program.command('broadcast').argument('<job>', 'a job whose tasks hear messages'))
    .addOption(new Option('--reduce <op>', 'wait for the replies, and print them combined').choices(REDUCERS))
    .addHelpText('after', examples('broadcast workers count --reduce sum', 'broadcast workers --file w.bin --as w.bin'))
    .action((job: string, text: string | undefined, options: SendOptions) => broadcast(cli, job, text, options));
}
