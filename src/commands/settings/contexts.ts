// The context that a command means. The YAML parser is loaded only when config.yaml has changed.
import { homedir } from 'node:os';
import { remembered } from '../../system/remembered.js';
import type { Context } from './config-file.js';
import { configPath, configText } from './config-path.js';

/** The one of that name, or else the current one, if there is one. */
export async function chosenContext(wanted: string | undefined): Promise<[name: string, Context] | undefined> {
  const text = configText();
  if (text === '' && wanted === undefined) return undefined;
  const parser = (): Promise<typeof import('./config-file.js')> => import('./config-file.js');
  // A context's paths are counted from the file's folder, or from `~`.
  const known = await remembered('contexts', [text, configPath(), homedir()], async () => {
    const { current, contexts } = (await parser()).readConfig(text);
    return { current, contexts: [...contexts] };
  });
  const name = wanted ?? known.current;
  if (name === undefined) return undefined;
  const contexts = new Map(known.contexts);
  return [name, contexts.get(name) ?? (await parser()).contextNamed({ contexts }, name)];
}
