// Readers for the values of options, and the parts of help that all commands share.
import { InvalidArgumentError } from 'commander';
import { parseDuration } from '../../mesos/durations.js';
import { invalid, messageOf } from '../../util/errors.js';
import { quote } from '../../util/text.js';

/** Makes `parse`'s complaint name the option that it is about. */
export function reader<T>(parse: (text: string) => T): (text: string) => T {
  return (text) => {
    try {
      return parse(text);
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error));
    }
  };
}

/** In milliseconds. */
export const duration = reader(parseDuration);

export function parseWholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw invalid(`${quote(text)} is not a whole number.`);
  return Number(text);
}

export const wholeNumber = reader(parseWholeNumber);

/** For an option that may be given several times. */
export const collect = (text: string, earlier: string[] = []): string[] => [...earlier, text];

/** The same, reading each value. */
export function collectWith<T>(parse: (text: string) => T): (text: string, earlier?: T[]) => T[] {
  return (text, earlier = []) => [...earlier, reader(parse)(text)];
}

export const FILTER_HELP = "words that must all hold, such as 'state:failed agent:a1' or 'rack:r12'";

/** For `addHelpText('after', …)`. Each line is what follows `mesos-ts`. */
export const examples = (...lines: string[]): string =>
  `\nExample${lines.length > 1 ? 's' : ''}:\n${lines.map((line) => `  mesos-ts ${line}`).join('\n')}`;
