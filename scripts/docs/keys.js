// docs/keys.md, from the UI's key table.
import { BINDINGS } from '../../src/ui/bindings.js';
import { COLOURS, THEMES } from '../../src/ui/draw/theme.js';
import { keyGroups } from '../../src/ui/key-groups.js';
import { BURST_MS, PAUSE_MS } from '../../src/ui/typing-guard.js';
import { code, table } from './markdown.js';

const unasked = [
  ...new Set(Object.entries(BINDINGS).flatMap(([, { effect, action, keys }]) => (effect && action ? keys : []))),
];

const keyRow = ([name, { keys, help }]) => [code(keys, ' '), help, code([name])];

const group = ([title, entries]) => `### ${title}

${table(['Key', 'What it does', 'Name in the config file'], entries.map(keyRow))}
`;

export const keysPage =
  () => `<!-- Generated from src/ui/bindings.ts by \`npm run docs:keys\`. Edit scripts/docs/keys.js. -->

# The terminal UI

The terminal UI lets you watch a cluster and drive a framework from the keyboard. This page lists its keys, and shows how to choose your own keys, colours and columns.

Run \`mesos-ts\` with no subcommand to open it. The first screen shows offers, tasks and events. Here, on [the local cluster](local-cluster.md), we have pressed \`2\` to go to the tasks, then \`/\` to filter them, and typed \`running\` and Enter:

\`\`\`text
 local (built in)  framework mesos-ts  ● connected · 3 offers held · 1 running · 3 agents
 1 Offers  2 Tasks  3 Events  4 Agents  5 Msgs  6 Jobs  7 Fwks  8 Preempt  9 Loss  0 Exec
─ Offers 3 ───────────────────────────────────────────────────────────────────────────────
  ID   HOST  ROLE  RESOURCES                                               ATTRS    LEFT
  O12  a1    *     cpus 3.9, mem 3.94 GB, disk 10 GB, ports [31000-32000]  rack:r1  27s
  O13  a2    *     cpus 4, mem 4 GB, disk 10 GB, ports [31000-32000]       rack:r2  27s
  O14  a3    *     cpus 4, mem 4 GB, disk 10 GB, ports [31000-32000]       rack:r3  27s
━ Tasks 1 /running ━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━
  ID                NAME   STATE     HOST  CPUS    MEM  AGE  MESSAGE
▸ web.1d6f385307    web    running   a1     0.1  64 MB  <1m



─ Events 12 ──────────────────────────────────────────────────────────────────────────────
  TIME      EVENT
  10:07:10  offer O14 from a3: cpus 4, mem 4 GB, disk 10 GB, ports [31000-32000]
  10:07:10  offer O13 from a2: cpus 4, mem 4 GB, disk 10 GB, ports [31000-32000]
  10:07:10  offer O12 from a1: cpus 3.9, mem 3.94 GB, disk 10 GB, ports [31000-32000]

 x kill  m message  l logs  e exec  enter detail  / filter  : command      ? help  q quit
\`\`\`

Keys act on the selected row, which \`▸\` marks. The bottom line shows the keys that work where you are, and \`?\` shows them all.

The digits lead to the first ten views. To reach any view by its name, type \`:view NAME\` and Enter, as in \`:view volumes\`. Tab completes the name. [Lists](lists.md) has every view and its columns.

The UI takes offers only while the offers are on screen, because other frameworks cannot use an offer that it holds. With \`mesos-ts --read-only\`, it shows every framework's tasks and changes nothing.

## Keys

${[...keyGroups(BINDINGS)].map(group).join('\n')}
### Searching

\`/\` opens a search field on every view and page. In a list, it filters the rows. On a page of text, such as the logs, a detail, the help or a command's output, it shows only the lines that contain your text, in upper or lower case, and marks each match. The title shows the filter, and Esc clears it.

The logs start with the last 1,000 lines and keep up to 5,000, so older lines are not searched.

### Typing with no field open

It is easy to type a word in the belief that a field is open, and each of its letters may be a key that does something. The UI guards against this, so that such a word changes nothing on the cluster. It treats keys that come less than ${BURST_MS} ms apart as one burst of typing, and tells you what it ignored.

| Key | Rule |
|---|---|
| A key that means nothing where it is pressed | Whatever you type after it is ignored, until you pause for ${PAUSE_MS} ms or press Esc. |
| ${code(unasked)}, which act without a question | The key counts only if you press it by itself, or after keys that move the selection. It takes effect after ${BURST_MS} ms, once it is clear that no word follows. |
| \`q\` | The UI closes after ${BURST_MS} ms, unless more letters follow. Ctrl-C closes it at once. |
| \`y\` at a question | It counts only if you press it by itself, once the question is on screen. If you press it very soon after the question, it takes effect after ${BURST_MS} ms. Typing a word at a question cancels the question. |
| Enter in a form | If the form was opened and filled in within one run of typing, with no pause, Tab or arrow key, you have to press Enter again. |

If you move a binding to a Ctrl key or a function key, it never waits, because no word contains such a key.

### The selection

The selection stays on the first row until you move it. From then on, it follows its row as the list changes. Events, messages and losses are listed newest first, and there a selection that you move back to the top stays at the top.

A list can change just as you press a key. If it put another row under the selection less than ${BURST_MS} ms before a key that acts without a question, the key does nothing, and the UI says so.

### In a field

The editing keys work as they do in a shell: the arrows, Home, End, Backspace and Delete, Ctrl with \`a\`, \`e\`, \`u\`, \`k\` or \`w\`, and Alt with \`b\`, \`f\` or \`d\`. Pasted text goes into the open field. If no field is open it is ignored, and it never answers a question.

Ctrl-C closes the open dialog. If there is none, it stops a running \`:\` command, and if there is none of those either, it closes the UI. Ctrl-Z suspends the UI.

## Your own keys, theme and columns

Your settings go in the \`ui:\` section of the config file, which is \`~/.config/mesos-ts/config.yaml\`, or \`$MESOS_TS_HOME/config.yaml\` if that variable is set:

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

If something there is wrong, the UI names the line and starts with the defaults.

Under \`keys\`, give a name from the last column of the tables above, and one key or a list of keys. A key is one character, \`ctrl+\` and a letter, \`f1\` to \`f12\`, or a key's name as the tables spell it, such as \`pgup\`. An empty list leaves the binding with no key. Your key wins over a default one wherever both would work, so a key that a later version adds never displaces yours.

Under \`columns\`, give the name of a view and the columns that it should show. [Lists](lists.md) has the names of both.

The themes are ${code(Object.keys(THEMES))}. All of them use the terminal's own palette, and setting \`NO_COLOR\` chooses \`mono\`. To make a theme of your own, give colours to any of ${code(Object.keys(THEMES.default))}, as in \`theme: { accent: magenta }\`. The colours are ${code(COLOURS.filter((colour) => !colour.endsWith('Bright')))}, and bright ones such as \`redBright\`.
`;
