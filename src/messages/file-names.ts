// The names under which a message may be saved in a sandbox. The sender and the executor both check them.
import { invalid, type MesosError } from '../util/errors.js';
import { quote } from '../util/text.js';

export const cannotSave = (name: string, why: string): MesosError =>
  invalid(`Cannot save a file as ${quote(name)}: ${why}.`);

/** The folders and the file that `name` leads through. Throws unless it stays in the sandbox. */
export function stepsOfName(name: string): string[] {
  const steps = name.split('/').filter((step) => step !== '' && step !== '.');
  if (name.startsWith('/') || steps.includes('..'))
    throw cannotSave(name, "it must stay in the sandbox, with no leading '/' and no '..'");
  if (steps.length === 0 || name.endsWith('/') || /[\x00-\x1f\x7f]/.test(name))
    throw cannotSave(name, 'that is not a file name');
  if (steps.some((step) => Buffer.byteLength(step) > 255)) throw cannotSave(name, 'the name is longer than 255 bytes');
  return steps;
}
