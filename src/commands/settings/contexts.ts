// The context that a command means. The YAML parser is loaded only when config.yaml has changed.
import { homedir } from 'node:os';
import { remembered } from '../../system/remembered.js';
import type { Context } from './config-file.js';
import { configPath, configText } from './config-path.js';

interface Known {
  current: string | undefined;
  contexts: [name: string, Context][];
}

async function parse(text: string): Promise<Known> {
  const { current, contexts } = (await import('./config-file.js')).readConfig(text);
  return { current, contexts: [...contexts] };
}

/** A secret that is typed into an address or a header is not copied to one more file. */
const hasNoSecret = ({ contexts }: Known): boolean =>
  contexts.every(
    ([, { master, agentUrl = '', header = [] }]) =>
      !`${master}${agentUrl}`.includes('@') && header.every((line) => line.startsWith('@')),
  );

/** The one of that name, or else the current one, if there is one. */
export async function chosenContext(wanted: string | undefined): Promise<[name: string, Context] | undefined> {
  const text = configText();
  if (text === '' && wanted === undefined) return undefined;
  // A context's paths are counted from the file's folder, or from `~`.
  const known = await remembered('contexts', [text, configPath(), homedir()], () => parse(text), hasNoSecret);
  const name = wanted ?? known.current;
  if (name === undefined) return undefined;
  const contexts = new Map(known.contexts);
  return [name, contexts.get(name) ?? (await import('./config-file.js')).contextNamed({ contexts }, name)];
}
