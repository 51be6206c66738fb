// Turns the terminal's input into keys, on top of Node's own parser.
import { emitKeypressEvents, type Interface, type Key as Keypress } from 'node:readline';
import { PassThrough } from 'node:stream';

export interface Key {
  /** `a`, `G`, `space`, `enter`, `ctrl+w`, `shift+tab`, or `paste`. */
  name: string;
  /** What it types into a field. */
  text?: string;
  /** Whether other keys came in the same read, as they do when a terminal pastes without saying so. */
  inBurst?: boolean;
}

/** How long a lone Escape waits for the rest of a sequence. */
const ESCAPE_MS = 25;

const RENAMED: Record<string, string> = { return: 'enter', escape: 'esc', pageup: 'pgup', pagedown: 'pgdn' };

/** With Alt, these edit a field. Any other key after an Escape was typed after it. */
const WORD_KEYS = new Set(['b', 'f', 'd', 'backspace']);

function keysOf({ name = '', sequence = '', ctrl, meta, shift }: Keypress): Key[] {
  const rest = sequence.replace(/^\x1b+/, '');
  const isSequence = rest.length > 1 && /^[[O]/.test(rest);
  const escapes = sequence.length - rest.length - (isSequence ? 1 : 0);
  if (escapes === 1 && !isSequence && !ctrl && !shift && WORD_KEYS.has(name)) return [{ name: `alt+${name}` }];
  const keys: Key[] = Array.from({ length: escapes }, () => ({ name: 'esc' }));
  if (rest === '') return keys;
  if (!isSequence && !/\p{Cc}/u.test(rest)) return [...keys, { name: rest === ' ' ? 'space' : rest, text: rest }];
  const modifier = ctrl ? 'ctrl+' : shift ? 'shift+' : meta && escapes === 0 ? 'alt+' : '';
  return [...keys, { name: modifier + (RENAMED[name] ?? name) }];
}

/** Gives the function that takes the terminal's bytes. `onKeys` gets the keys of each read together. */
export function keyReader(onKeys: (keys: Key[]) => void): (bytes: Buffer) => void {
  const input = new PassThrough();
  emitKeypressEvents(input, { escapeCodeTimeout: ESCAPE_MS } as unknown as Interface);
  let keys: Key[] = [];
  let pasted: string | undefined;
  const deliver = (): void => {
    const read = keys;
    keys = [];
    onKeys(read.map((key) => ({ ...key, inBurst: read.length > 1 })));
  };
  const add = (key: Key): void => {
    if (keys.push(key) === 1) queueMicrotask(deliver);
  };
  input.on('keypress', (_: unknown, keypress: Keypress) => {
    const sequence = keypress.sequence ?? '';
    if (pasted === undefined) {
      if (keypress.name === 'paste-start') pasted = '';
      else keysOf(keypress).forEach(add);
    } else if (sequence.endsWith('\x1b[201~')) {
      add({ name: 'paste', text: pasted });
      pasted = undefined;
    } else pasted += sequence;
  });
  return (bytes) => void input.write(bytes);
}
