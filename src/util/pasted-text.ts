// What comes along when a file's text is copied from a web page or a chat. Parsers blame something else, or accept it.

/** Neither a parser nor a shell takes it for a space. */
export const NO_BREAK_SPACE = '\u00a0';

const FENCE = /^(```|~~~)[\w-]* *$/;
/** The start of a field or of a list's item, in JSON, YAML or TOML. */
const FIELD = /^\s*(-\s|(["']?)[\w./-]+\2(:(\s|$)|\s=))/;
/** In YAML, the lines below this one that are indented further are text. */
const TEXT_BLOCK = /[:-] +[|>][\d+-]* *(#.*)?$/;

function fenceIn(lines: string[]): string | undefined {
  const filled = lines.flatMap((line, index) => (line.trim() === '' ? [] : [index]));
  const [first, second] = filled.filter((index) => FENCE.test(lines[index] ?? ''));
  // A secret may be any one line, and a PEM file may have any text around its blocks.
  if (first === undefined || filled.length === 1 || lines.some((line) => line.startsWith('-----BEGIN ')))
    return undefined;
  const remove =
    second === undefined
      ? 'remove it'
      : first === filled[0] && second === filled.at(-1)
        ? 'remove it and the last line'
        : `keep only what is between it and line ${second + 1}`;
  return `Line ${first + 1} is a Markdown fence: ${remove}.`;
}

function noBreakSpaceIn(lines: string[]): string | undefined {
  let blockIndent = Infinity;
  for (const [index, line] of lines.entries()) {
    const indent = line.search(/[^ ]/);
    if (indent < 0 || indent > blockIndent) continue;
    blockIndent = TEXT_BLOCK.test(line) ? line.search(/[^ -]|$/) : Infinity;
    const start = FIELD.exec(line)?.[0];
    if (!start?.includes(NO_BREAK_SPACE)) continue;
    const isIndent = !start.trimStart().includes(NO_BREAK_SPACE) || line[indent] === NO_BREAK_SPACE;
    return isIndent
      ? `Line ${index + 1} is indented with no-break spaces, as text copied from a web page is. Type plain ones.`
      : `Line ${index + 1} has a no-break space, as text copied from a web page does. Type a plain one.`;
  }
  return undefined;
}

/** A sentence that names the first such slip and its line, and quotes nothing of the text. */
export function pasteSlipIn(text: string): string | undefined {
  if (!/```|~~~|\u00a0/.test(text)) return undefined;
  const lines = text.split('\n');
  return fenceIn(lines) ?? noBreakSpaceIn(lines);
}
