import { Option, type Command } from 'commander';
import type { WhyQuery } from '../rpc/why.js';
import { invalid } from '../util/errors.js';
import { printable } from '../util/text.js';
import { explanationLines } from '../views/explanation-lines.js';
import { reasonAsJson, SUBJECT_KINDS, type SubjectKind } from '../views/reasons.js';
import type { Cli } from './core/cli.js';
import { examples } from './core/options.js';
import { paintFor } from './core/style.js';
import { addNeedOptions, jobOf, type TaskOptions } from './core/task-options.js';

interface WhyOptions extends TaskOptions {
  kind?: SubjectKind;
  role?: string;
}

/** `sizing` are the options that describe a task. */
function queryOf(cli: Cli, name: string | undefined, command: Command, sizing: readonly Option[]): WhyQuery {
  const options = command.opts<WhyOptions>();
  const describing = sizing.find((option) => command.getOptionValueSource(option.attributeName()) === 'cli');
  if (name !== undefined && describing)
    throw invalid(`${describing.long} describes a task that does not exist yet. Leave out either it or the name.`);
  if (name === undefined && options.kind) throw invalid(`--kind says what a name is. Add the ${options.kind}'s name.`);
  if (!describing) return { name, kind: options.kind };
  return { job: jobOf(['true'], options, (line) => cli.warn(line)), role: options.role };
}

export function register(program: Command, cli: Cli): void {
  const command = program
    .command('why')
    .description(
      'Say why a job waits, why a task ended, or what holds a framework or an agent up. With no name, say what needs attention. With resources, say whether such a task could start. It changes nothing.',
    )
    .argument('[name]', 'a job, a task, a framework or an agent')
    .addOption(new Option('--kind <kind>', 'what it is, where the name could mean several').choices(SUBJECT_KINDS));
  addNeedOptions(command).option('--role <role>', "the role that it would have (default: the framework's)");
  const sizing = command.options.filter(({ long }) => long !== '--kind');
  command
    .addHelpText('after', examples('why', 'why train', 'why a17', "why --cpus 8 --mem 16G --constraint 'rack:IS:r1'"))
    .action(async (name: string | undefined) => {
      const query = queryOf(cli, name, command, sizing);
      const answer = await (await cli.daemon()).query('why', query, { signal: cli.signal });
      if (cli.options.json) return cli.printJson({ ...answer, reasons: answer.reasons.map(reasonAsJson) });
      const paint = await paintFor(cli.io.stdout);
      const lines = cli.options.quiet
        ? [...new Set(answer.reasons.map(({ kind }) => kind))]
        : explanationLines(answer).map(({ lead, text, tone }) => printable(lead) + paint(tone, printable(text)));
      for (const line of lines) cli.printRaw(line);
    });
}
