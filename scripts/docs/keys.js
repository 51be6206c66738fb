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

# Keys

This page lists the keys of [the terminal UI](ui.md), and shows how to choose your own keys, colours and columns. In the UI, \`?\` shows the same lists.

## The keys

${keyGroups(BINDINGS).map(group).join('\n')}
## Typing with no field open

It is easy to type a word in the belief that a field is open, and each of its letters may be a key that does something. The UI guards against this, so that such a word changes nothing on the cluster. It treats keys that come less than ${BURST_MS} ms apart as one burst of typing, and tells you what it ignored.

| Key | Rule |
|---|---|
| A key that means nothing where it is pressed | Whatever you type after it is ignored, until you pause for ${PAUSE_MS} ms or press Esc. |
| ${code(unasked)}, which act without a question | The key counts only if you press it by itself, or after keys that move the selection. It takes effect after ${BURST_MS} ms, once it is clear that no word follows. |
| \`q\` | The UI closes after ${BURST_MS} ms, unless more letters follow. Ctrl-C closes it at once. |
| \`y\` at a question | It counts only if you press it by itself, once the question is on screen. If you press it very soon after the question, it takes effect after ${BURST_MS} ms. Typing a word at a question cancels the question. |
| Enter in a form | If the form was opened and filled in within one run of typing, with no pause, Tab or arrow key, you have to press Enter again. |

If you move a binding to a Ctrl key or a function key, it never waits, because no word contains such a key.

A list can change just as you press a key. If it put another row under the selection less than ${BURST_MS} ms before a key that acts without a question, the key does nothing, and the UI says so.

## In a field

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
