// Writes docs/keys.md from the UI's key table. Run it with `npm run docs:keys`.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { format, resolveConfig } from 'prettier';
import { COLUMNS } from '../src/rpc/columns.js';
import { COLOURS, THEMES } from '../src/ui/draw/theme.js';
import { keyGroups } from '../src/ui/key-groups.js';
import { VIEW_NAMES } from '../src/ui/views.js';

export const KEYS_DOC = fileURLToPath(new URL('../docs/keys.md', import.meta.url));

const code = (words, separator = ', ') => words.map((word) => `\`${word}\``).join(separator);

const group = ([title, bindings]) => `### ${title}

| Key | Does | Name in the config file |
|---|---|---|
${bindings.map(([name, { keys, help }]) => `| ${code(keys, ' ')} | ${help} | \`${name}\` |`).join('\n')}
`;

const page = () => `<!-- Generated from src/ui/bindings.ts by \`npm run docs:keys\`. -->

# The terminal UI

\`mesos-ts\` opens it. The first screen shows offers, tasks and events; the digits lead to the other views. The bottom line shows the keys that work where you are, and \`?\` shows them all. With \`--read-only\` it shows every framework's tasks and changes nothing.

It takes offers only while the offers are on screen, because other frameworks cannot use an offer that it holds.

## Keys

${[...keyGroups()].map(group).join('\n')}
### In a field

Arrows, Home, End, Backspace, Delete, Ctrl with \`a\`, \`e\`, \`u\`, \`k\` or \`w\`, and Alt with \`b\`, \`f\` or \`d\` do what they do in a shell. Pasted text goes into a field or nowhere, and never answers a question.

Ctrl-C closes a dialog, or else stops a running \`:\` command, or else leaves. Ctrl-Z suspends the UI.

## Your own keys, theme and columns

They go in the \`ui:\` section of the config file, \`~/.config/mesos-ts/config.yaml\` (or \`$MESOS_TS_HOME/config.yaml\`):

\`\`\`yaml
version: 1
ui:
  theme: light
  keys:
    kill: ctrl+k
    logs: [l, f2]
  columns:
    tasks: [name, state, host, age]
\`\`\`

If something there is wrong, the UI names its line and starts with the defaults.

A key is one character, \`ctrl+\` and a letter, \`f1\` to \`f12\`, or a name from the tables above. An empty list takes a binding's keys away.

The themes are ${code(Object.keys(THEMES))}. All use the terminal's own palette, and \`NO_COLOR\` chooses \`mono\`. For one of your own, give colours to any of ${code(Object.keys(THEMES.default))}, as in \`theme: { accent: magenta }\`. The colours are ${code(COLOURS.filter((colour) => !colour.endsWith('Bright')))}, and bright ones such as \`redBright\`.

| View | Columns |
|---|---|
${VIEW_NAMES.map((view) => `| \`${view}\` | ${code(COLUMNS[view].map((column) => column.key))} |`).join('\n')}
`;

export const keysDoc = async () => format(page(), { ...(await resolveConfig(KEYS_DOC)), parser: 'markdown' });

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(KEYS_DOC, await keysDoc());
