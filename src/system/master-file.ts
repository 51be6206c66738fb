import { parseMaster } from '../mesos/master-address.js';
import { invalid } from '../util/errors.js';
import { readUserText } from './user-files.js';

/** The address itself, or for `file://` the one in that file. Masters may be listed one to a line. */
export function followMasterFile(spec: string): string {
  const address = parseMaster(spec);
  if (address.kind !== 'file') return spec;
  const lines = readUserText(address.path, 'master file').split('\n');
  const inner = lines
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'))
    .join(',');
  try {
    if (parseMaster(inner).kind !== 'file') return inner;
  } catch {
    // The parser's message quotes the text, and this may be the wrong file: one with a secret.
  }
  throw invalid(`The master file ${address.path} does not hold an address such as zk://host:2181/mesos or host:5050.`);
}
