import { Option, type Command } from 'commander';
import { formatAttributes, formatSummary, type ResourceSummary } from '../mesos/resource-summary.js';
import { shortState } from '../mesos/task-states.js';
import type { Detail, StateChange } from '../rpc/queries.js';
import { count, listSome } from '../util/text.js';
import { describeAttempt, type InstanceDetail } from '../views/instances.js';
import { stateTone } from '../views/tone.js';
import type { Kind } from '../views/view.js';
import { safeJson, type Cli } from './core/cli.js';
import { printFields, type Field } from './core/fields.js';
import { examples } from './core/options.js';

const KINDS: Kind[] = ['task', 'offer', 'agent', 'job', 'framework', 'executor', 'preemption'];

/** Fields of a row that only repeat another, or that say nothing when false. */
const UNSAID = new Set(['ended', 'resources_by_role']);
const SAID_IF_TRUE = new Set(['kill_pending', 'hears_messages', 'ours', 'done', 'service']);

function textOf(key: string, value: unknown): string | null {
  if (value === null || UNSAID.has(key) || (value === false && SAID_IF_TRUE.has(key))) return null;
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (typeof value === 'string' || typeof value === 'number') return String(value);
  if (Array.isArray(value)) return listSome(value as string[], 20);
  return (key === 'attributes' ? formatAttributes : formatSummary)(value as ResourceSummary);
}

function historyField({ time, state, reason, message }: StateChange): Field {
  const why = message ?? reason;
  return ['history', `${time}  ${shortState(state)}${why ? `: ${why}` : ''}`];
}

/** A line for each instance, and below it one for each of its attempts. */
function instanceFields(instances: InstanceDetail[], total: number): Field[] {
  const fields = instances.flatMap(({ name, state, attempts }): Field[] => [
    ['instance', `${name}  ${state}`, stateTone(state)],
    ...attempts.map((each): Field => {
      const why = each.exit_code === null && each.message ? `: ${each.message}` : '';
      return ['instance', `  attempt ${each.attempt}  ${each.id}  ${describeAttempt(each)}${why}`];
    }),
  ]);
  const rest = total - instances.length;
  return rest > 0
    ? [...fields, ['instance', `and ${count(rest, 'more instance')}, whose tasks 'mesos-ts tasks --all' lists`]]
    : fields;
}

const idOf = ({ row }: Detail): string => ('id' in row ? row.id : row.name);

function fieldsOf(detail: Detail): Field[] {
  const identifying = detail.kind === 'job' ? 'name' : 'id';
  const fields = Object.entries(detail.row)
    .filter(([key]) => key !== identifying)
    .map(([key, value]): Field => [key, textOf(key, value), key === 'state' ? stateTone(String(value)) : undefined]);
  const instances = detail.kind === 'job' ? instanceFields(detail.instances ?? [], detail.row.instances) : [];
  return [[detail.kind, idOf(detail)], ...fields, ...detail.history.map(historyField), ...instances];
}

export function register(program: Command, cli: Cli): void {
  program
    .command('inspect')
    .description("Show one task, offer, agent, job, framework, executor or preemption. --json gives Mesos's own JSON.")
    .argument('<id>', 'its id, its name, or the end of its id')
    .addOption(new Option('--kind <kind>', 'what it is, where the name could mean several things').choices(KINDS))
    .addHelpText('after', examples('inspect web-1', 'inspect a1 --kind agent --json'))
    .action(async (name: string, { kind }: { kind?: Kind }) => {
      const daemon = await cli.daemon();
      const detail = await daemon.query('inspect', { name, kind }, { signal: cli.signal });
      if (cli.options.json) cli.printRaw(safeJson(detail.json));
      else if (cli.options.quiet) cli.print(idOf(detail));
      else await printFields(cli, fieldsOf(detail));
    });
}
