// A program under a real pseudo-terminal, whose screen is read from a terminal emulator.
import { execFileSync, spawn } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import xterm from '@xterm/headless';
import { isAlive, waitFor } from './wait.js';

export const KEYS = {
  enter: '\r',
  escape: '\x1b',
  tab: '\t',
  shiftTab: '\x1b[Z',
  backspace: '\x7f',
  delete: '\x1b[3~',
  up: '\x1b[A',
  down: '\x1b[B',
  right: '\x1b[C',
  left: '\x1b[D',
  home: '\x1b[H',
  end: '\x1b[F',
  pageUp: '\x1b[5~',
  pageDown: '\x1b[6~',
  ctrl: (letter) => String.fromCharCode(letter.charCodeAt(0) & 0x1f),
};

const quoted = (word) => `'${word.replaceAll("'", `'\\''`)}'`;

/** `script` gives a pseudo-terminal without native code. BSD's refuses the socket that Node passes for a pipe. */
const underScript = (line) =>
  process.platform === 'linux'
    ? ['script', ['-qfec', line, '/dev/null']]
    : ['sh', ['-c', `cat | script -qF /dev/null sh -c ${quoted(line)}`]];

export class Terminal {
  /** Everything that the program wrote. */
  output = '';
  #folder = mkdtempSync(join(tmpdir(), 'mesos-ts-terminal-'));
  #child;
  #closing;

  /** `before` is a shell line that runs first, on the same terminal. */
  constructor(command, { columns = 80, rows = 24, env = process.env, cwd, before = ':' } = {}) {
    this.emulator = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
    const file = (name) => quoted(join(this.#folder, name));
    const line = [
      'trap : INT',
      `stty rows ${rows} cols ${columns}`,
      `tty > ${file('tty')}`,
      before,
      `stty -g > ${file('before')}`,
      `sh -c 'echo $$ > "$0"; exec "$@"' ${file('pid')} ${command.map(quoted).join(' ')}`,
      `echo $? > ${file('code')}`,
      `stty -g > ${file('after')}`,
    ].join('; ');
    this.#child = spawn(...underScript(line), { cwd, env: { ...env, TERM: 'xterm-256color', SHELL: '/bin/sh' } });
    this.#child.stdin.on('error', () => {});
    this.#child.stdout.setEncoding('utf8').on('data', (text) => {
      this.output += text;
      this.emulator.write(text);
    });
    this.closed = new Promise((resolve) => this.#child.once('close', resolve));
  }

  #read(name) {
    return readFileSync(join(this.#folder, name), 'utf8').trim();
  }

  get pid() {
    return Number(this.#read('pid'));
  }

  /** Whether the program left the terminal's modes (echo, line editing) as it found them. */
  get modesRestored() {
    return this.#read('before') === this.#read('after');
  }

  get lines() {
    const buffer = this.emulator.buffer.active;
    return Array.from({ length: this.emulator.rows }, (_, y) =>
      (buffer.getLine(buffer.baseY + y)?.translateToString(true, 0, this.emulator.cols) ?? '').trimEnd(),
    );
  }

  get text() {
    return this.lines.join('\n');
  }

  cell(x, y) {
    const buffer = this.emulator.buffer.active;
    return buffer.getLine(buffer.baseY + y).getCell(x);
  }

  /** Sends all the keys in one write. */
  type(...keys) {
    this.#child.stdin.write(keys.join(''));
  }

  /** As a terminal pastes: bracketed only if the program asked for that. */
  paste(text) {
    const typed = text.replaceAll('\n', '\r');
    this.type(this.emulator.modes.bracketedPasteMode ? `\x1b[200~${typed}\x1b[201~` : typed);
  }

  resize(columns, rows) {
    this.emulator.resize(columns, rows);
    const device = process.platform === 'linux' ? '-F' : '-f';
    execFileSync('stty', [device, this.#read('tty'), 'rows', String(rows), 'cols', String(columns)]);
  }

  /** Waits for a condition, and shows the screen if it never holds. */
  async until(what, condition, options) {
    try {
      return await waitFor(what, condition, options);
    } catch (error) {
      throw new Error(`${error.message}. The screen:\n${this.text}`, { cause: error });
    }
  }

  #shows(wanted) {
    return typeof wanted === 'string' ? this.text.includes(wanted) : wanted.exec(this.text);
  }

  /** Waits for a text or a pattern, and gives the pattern's match. */
  sees(wanted, options) {
    return this.until(`the screen to show ${wanted}`, () => this.#shows(wanted), options);
  }

  seesNo(unwanted, options) {
    return this.until(`the screen to drop ${unwanted}`, () => !this.#shows(unwanted), options);
  }

  /** Waits for the program's end, and gives its exit code. */
  async exited() {
    await this.until('the program to end', () => this.#read('after'));
    this.#child.stdin.end();
    await this.closed;
    await new Promise((resolve) => this.emulator.write('', resolve));
    return Number(this.#read('code'));
  }

  /** Closes the window: the program gets a hang-up. */
  async close() {
    await (this.#closing ??= this.#hangUp());
  }

  async #hangUp() {
    const pid = await waitFor('the program to start', () => this.pid);
    this.#child.kill('SIGKILL');
    this.#child.stdin.end();
    await waitFor('the program to end', () => !isAlive(pid), { timeout: 10_000 }).finally(() => {
      if (isAlive(pid)) process.kill(pid, 'SIGKILL');
      rmSync(this.#folder, { recursive: true, force: true });
    });
  }
}
