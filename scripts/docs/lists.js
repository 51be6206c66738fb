// docs/lists.md, from the records in src/views.
import { VIEW_NAMES, VIEWS } from '../../src/views/index.js';
import { code, table } from './markdown.js';

const keysOf = (columns) => columns.map((column) => column.key);

/** The first example, without its options. Some lists are printed by a command of a group, such as `volume list`. */
const subcommandOf = (name) => (VIEWS[name].examples?.[0] ?? name).split(' -')[0];

function summaryRow(name) {
  const { digit, summary } = VIEWS[name];
  return [`[${name}](#${name})`, code([subcommandOf(name)]), code([digit ?? `:view ${name}`]), summary];
}

function section(name) {
  const { columns, sort, fields = {}, all, everyFramework } = VIEWS[name];
  const piped = columns.toSorted((a, b) => (a.placeInPipe ?? 0) - (b.placeInPipe ?? 0));
  const isReordered = piped.some((column, at) => column !== columns[at]);
  const closed = Object.entries(fields).filter(([, { choices }]) => choices);
  const facts = [
    `The columns ${isReordered ? 'in a terminal' : 'in a terminal and in a pipe'} are ${code(keysOf(columns))}.`,
    isReordered && `In a pipe their order is ${code(keysOf(piped))}.`,
    sort && `The rows are sorted by \`${sort}\` by default.`,
    all && `Use \`--all\` to ${all}.`,
    everyFramework && 'Use `-A` to cover every framework, and not only ours.',
  ];
  const rows = closed.map(([field, { choices }]) => [code([field]), code(choices)]);
  return `## ${name}

${facts.flatMap((fact) => (fact ? `- ${fact}` : [])).join('\n')}

${rows.length > 0 ? table(['Filter field', 'Its possible values'], rows) : ''}
`;
}

export const listsPage = () => `<!-- Generated from src/views by \`npm run docs:keys\`. Edit scripts/docs/lists.js. -->

# Lists

This page names every list that mesos-ts can show, with its columns and the values that its filters take. Each list is both a subcommand and a view of [the terminal UI](ui.md). For example, this lists the tasks that have failed:

\`\`\`console
$ mesos-ts tasks --filter state:failed
ID                NAME   STATE   HOST  CPUS    MEM  AGE  MESSAGE
check.83c56420d8  check  failed  a1     0.1  64 MB  <1m  Command exited with status 1
\`\`\`

A terminal leaves out the columns that are blank in every row, and drops the less important ones if it is too narrow. A pipe gets every column, separated by tabs and with no heading. In a pipe a column keeps its place from one release to the next, and new columns come last.

The subcommands take \`--filter\`, \`--sort COLUMN\`, \`--reverse\` and \`--limit\`, with two exceptions: \`offers\` takes only \`--filter\`, and \`events\` takes \`--type\` and \`--since\` instead. In the UI, every list can be filtered and sorted. [Commands](commands.md#filters) explains how to write a filter. The tables below give only the fields that have a fixed set of values, for which any other value is an error.

${table(['List', 'Subcommand', 'In the UI', 'What it does'], VIEW_NAMES.map(summaryRow))}

${VIEW_NAMES.map(section).join('\n')}`;
