import { Argument, type Command } from 'commander';
import type { ActionInput } from '../rpc/actions.js';
import { readUserText } from '../system/user-files.js';
import { invalid } from '../util/errors.js';
import { safeJson, type Cli } from './core/cli.js';
import { actOrPlan, DRY_RUN } from './core/dry-run.js';
import { examples } from './core/options.js';

type Api = ActionInput<'call'>['api'];

function callText(text: string, cli: Cli): string {
  if (/^[A-Z_]+$/.test(text)) return JSON.stringify({ type: text });
  if (text === '-' || text === '@-') cli.willBlockOnStdin();
  return text === '-' || text.startsWith('@') ? readUserText(text.replace(/^@/, ''), 'call') : text;
}

export function register(program: Command, cli: Cli): void {
  program
    .command('call')
    .description('Send any call of the v1 API, checked against the schema. One that changes something asks first.')
    .addArgument(new Argument('<api>', 'whose call it is').choices(['scheduler', 'operator', 'agent']))
    .argument('<json>', 'the call; or only its type; or @FILE; or - for standard input')
    .option('--agent <agent>', 'the agent to send an agent call to')
    .option(...DRY_RUN)
    .addHelpText(
      'after',
      examples(
        'call operator GET_ROLES',
        `call agent --agent a1 '{"type": "GET_CONTAINERS"}'`,
        'call operator @quota.json',
      ),
    )
    .action(async (api: Api, text: string, { agent, dryRun }: { agent?: string; dryRun?: boolean }) => {
      if ((api === 'agent') !== (agent !== undefined)) throw invalid('An agent call, and no other, takes --agent.');
      const input = { api, json: callText(text, cli), agent };
      if (dryRun) return actOrPlan(cli, 'call', input, { dryRun });
      const { json, message } = await cli.act('call', input);
      if (json === null) cli.report({ message });
      else cli.printRaw(safeJson(json));
    });
}
