// Slips that are easy to miss: a template that was never filled in, and a space that is not one.
import { NO_BREAK_SPACE } from '../../util/pasted-text.js';
import { quote } from '../../util/text.js';
import { FileError } from './tree.js';

/** `{{ name }}` and `{{ name | filter }}`, but not Go's `{{.Name}}` and `{{end}}`, which commands pass to other tools. */
const PLACEHOLDER = /\{\{ {0,9}(?!(?:end|else) *\}\})[A-Za-z_][\w.-]{0,99} {0,9}(?:\|[^{}\n]{0,99})?\}\}/;

export function placeholderIn(source: string): string | undefined {
  const found = PLACEHOLDER.exec(source)?.[0];
  return found && `the placeholder ${quote(found)}, which was never filled in`;
}

/** Names a `${NAME}` that is still there, and the way out. */
export function variableIn(source: string): string | undefined {
  const [found, name] = /\$\{([\w.-]{1,99})[^{}\n]{0,99}\}/.exec(source) ?? [];
  if (found === undefined) return undefined;
  const advice = found === `\${${name}}` ? 'Add' : `Write \${${name}}, and add`;
  return `${quote(found)}, which was never filled in. ${advice} --set ${name}=VALUE.`;
}

/** An error in the syntax, unless a placeholder or an invisible character on that line explains it. */
export function syntaxError(text: string, line: number, message: string): FileError {
  const source = text.split('\n', line).at(-1) ?? '';
  if (source.includes(NO_BREAK_SPACE)) return new FileError(line, 'This line has a no-break space. Type a plain one.');
  const placeholder = placeholderIn(source);
  if (placeholder) return new FileError(line, `This line has ${placeholder}. Give it a value with --set.`);
  // In quotes, it is no slip of syntax.
  const variable = variableIn(source.replaceAll(/"(?:[^"\\]|\\.)*"?|'[^']*'?/g, ''));
  return new FileError(line, variable && /[:,[]\s*\$\{/.test(source) ? `This line has ${variable}` : message);
}
