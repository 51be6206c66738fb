// Job files are often templates, and one that was never filled in must not run.
import { quote } from '../../mesos/text.js';
import { FileError } from './tree.js';

/** `{{ name }}` and `{{ name | filter }}`, but not Go's `{{.Name}}` and `{{end}}`, which commands pass to other tools. */
const PLACEHOLDER = /\{\{ {0,9}(?!(?:end|else) *\}\})[A-Za-z_][\w.-]{0,99} {0,9}(?:\|[^{}\n]{0,99})?\}\}/;

export function placeholderIn(source: string): string | undefined {
  const found = PLACEHOLDER.exec(source)?.[0];
  return found && `the placeholder ${quote(found)}, which was never filled in`;
}

/** An error in the syntax, unless a placeholder on that line explains it. */
export function syntaxError(text: string, line: number, message: string): FileError {
  const placeholder = placeholderIn(text.split('\n', line).at(-1) ?? '');
  return new FileError(line, placeholder ? `This line has ${placeholder}. Render the template first.` : message);
}
