// Writes docs/keys.md from the UI's key table. Run it with `npm run docs:keys`.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { format, resolveConfig } from 'prettier';
import { BINDINGS } from '../src/ui/bindings.js';
import { COLOURS, THEMES } from '../src/ui/draw/theme.js';
import { keyGroups } from '../src/ui/key-groups.js';
import { BURST_MS, PAUSE_MS } from '../src/ui/typing-guard.js';
import { VIEW_NAMES, VIEWS } from '../src/views/index.js';

export const KEYS_DOC = fileURLToPath(new URL('../docs/keys.md', import.meta.url));

const code = (words, separator = ', ') => words.map((word) => `\`${word}\``).join(separator);

const unasked = [
  ...new Set(Object.entries(BINDINGS).flatMap(([, { effect, action, keys }]) => (effect && action ? keys : []))),
];

const group = ([title, entries]) => `### ${title}

| Key | Does | Name in the config file |
|---|---|---|
${entries.map(([name, { keys, help }]) => `| ${code(keys, ' ')} | ${help} | \`${name}\` |`).join('\n')}
`;

const page = () => `<!-- Generated from src/ui/bindings.ts by \`npm run docs:keys\`. -->

# The terminal UI

\`mesos-ts\` opens it. The first screen shows offers, tasks and events; the digits lead to the other views. The bottom line shows the keys that work where you are, and \`?\` shows them all. With \`--read-only\` it shows every framework's tasks and changes nothing.

It takes offers only while the offers are on screen, because other frameworks cannot use an offer that it holds.

## Keys

${[...keyGroups(BINDINGS)].map(group).join('\n')}
### Searching

\`/\` opens a field on every view and page. In a list it filters the rows. On a page of text, such as the logs, a detail, the help or a command's output, it shows only the lines that have the text, in upper or lower case, and marks each match. The title shows the filter, and Esc clears it. The logs start with the last 1,000 lines and keep 5,000, so older lines are not searched.

### Typing with no field open

A word that is typed by mistake changes nothing on the cluster. Keys that come less than ${BURST_MS} ms apart are one burst of typing, and the UI says what it ignored.

| Key | Rule |
|---|---|
| One that means nothing where it is pressed | What is typed after it is ignored, until a pause of ${PAUSE_MS} ms or Esc |
| ${code(unasked)}, which act without a question | It counts only by itself, or after keys that move, so it takes effect after ${BURST_MS} ms |
| \`q\` | It leaves after ${BURST_MS} ms, unless more letters follow. Ctrl-C leaves at once |
| \`y\` at a question | It counts only by itself, once the question is on screen. A very quick one takes effect after ${BURST_MS} ms. A word that is typed at a question cancels it |
| Enter in a form | If the form was opened and filled in at a typist's pace, with no pause, Tab or arrow, Enter has to be pressed again |

A binding that you move to a Ctrl key or a function key never waits, because no word has such a key.

### The selection

The selection stays on the first row until you move it, and from then on it follows its row. In events, messages and losses, a selection that comes back to the top stays there. If the list put another row under the selection less than ${BURST_MS} ms before a key that acts without a question, the key does nothing and says so.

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
${VIEW_NAMES.map((view) => `| \`${view}\` | ${code(VIEWS[view].columns.map((column) => column.key))} |`).join('\n')}
`;

export const keysDoc = async () => format(page(), { ...(await resolveConfig(KEYS_DOC)), parser: 'markdown' });

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(KEYS_DOC, await keysDoc());
