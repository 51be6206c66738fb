// Mesos's executors and its fetcher log to the task's own files. This takes their lines out, byte for byte otherwise.

/** Only these sources: a task may log through glog itself. */
const SOURCES =
  'exec|executor|default_executor|fetcher|logging|process|checker_process|health_checker|openssl|libevent_ssl_socket|docker|hdfs';

/** glog writes a line at once, but that may be in the middle of one of the task's. */
const GLOG = `[IWEF]\\d{4}(?:\\d{4})? \\d\\d:\\d\\d:\\d\\d\\.\\d{6} +\\d{1,15} (${SOURCES})\\.cpp:\\d{1,6}\\] `;
/** An agent names an executor after its command, cut short even inside a character, and protobuf then complains. */
const PROTOBUF = `\\[libprotobuf ERROR [\\w/.]{1,48}:\\d{1,5}\\] String field 'mesos\\.`;
const HEADER = new RegExp(`${GLOG}|${PROTOBUF}`, 'g');
const MAX_HEADER_BYTES = 96;

/** What the launcher says before the task starts. Some versions say it on stdout. */
const PREAMBLE =
  /^(?:WARNING: Logging before InitGoogleLogging\(\)|Marked '\/' as rslave|Executing pre-exec command '|Prepared mount '|Preparing rootfs at |Changing root to \/)[^\n]*\n/;

/** The first lines of the entries about TLS that have a second. */
const TWO_LINES = [
  'Will not verify server certificates!',
  'Will not verify peer certificate!',
  'implies server certificate verification.',
  'implies peer certificate verification.',
];

/** Past this, text that looked like a log line is given up as the task's. */
const MAX_HELD_BYTES = 2 ** 20;

/** Where the log entry whose text begins at `from` ends, or -1 if that has not been read yet. */
function endOfEntry(text: string, from: number): number {
  const newline = text.indexOf('\n', from);
  if (newline < 0) return -1;
  if (TWO_LINES.some((words) => text.endsWith(words, newline))) {
    const second = text.indexOf('\n', newline + 1);
    return second < 0 ? -1 : second + 1;
  }
  // On a terminal, each line ends with a carriage return too.
  if (!text.slice(from, newline).trimEnd().endsWith('process trees:')) return newline + 1;
  const closing = /\s\]\r?\n/g;
  closing.lastIndex = newline;
  return closing.test(text) ? closing.lastIndex : -1;
}

/** Only the fetcher's errors say which download failed, and why, so they count as the task's. */
const isFetchError = (header: RegExpExecArray): boolean => header[1] === 'fetcher' && /^[EF]/.test(header[0]);

/** Where a part of a log, in latin1, has the executor's lines. */
export function executorLinesIn(text: string, isStartOfLog: boolean): [from: number, to: number][] {
  const found: [number, number][] = [];
  for (let at = 0, taskHasSpoken = !isStartOfLog; ;) {
    const preamble = taskHasSpoken ? null : PREAMBLE.exec(text.slice(at));
    if (preamble) {
      found.push([at, (at += preamble[0].length)]);
      continue;
    }
    HEADER.lastIndex = at;
    const header = HEADER.exec(text);
    if (!header) return found;
    taskHasSpoken ||= header.index > at;
    const end = endOfEntry(text, HEADER.lastIndex);
    at = end < 0 ? HEADER.lastIndex : end;
    if (end >= 0 && !isFetchError(header)) found.push([header.index, end]);
  }
}

export class ExecutorLineFilter {
  /** In latin1, which has one character for each byte. */
  private held = '';
  private taskHasSpoken = false;

  /** With `caughtUp` the file ended here, so no header is cut in two, and nothing need be held back for that. */
  push(data: Buffer, caughtUp: boolean): Buffer {
    const text = this.held + data.toString('latin1');
    let kept = '';
    let at = 0;
    const keep = (end: number): void => {
      if (end <= at) return;
      kept += text.slice(at, end);
      this.taskHasSpoken = true;
      at = end;
    };
    for (;;) {
      const preamble = this.taskHasSpoken ? null : PREAMBLE.exec(text.slice(at));
      if (preamble) {
        at += preamble[0].length;
        continue;
      }
      HEADER.lastIndex = at;
      const header = HEADER.exec(text);
      if (!header) {
        const mayBePreamble = !this.taskHasSpoken && !text.includes('\n', at) && text.length - at < MAX_HELD_BYTES;
        if (caughtUp || !mayBePreamble) keep(caughtUp ? text.length : text.length - MAX_HEADER_BYTES);
        break;
      }
      keep(header.index);
      const end = endOfEntry(text, HEADER.lastIndex);
      if (end < 0) {
        if (text.length - at > MAX_HELD_BYTES) keep(text.length);
        break;
      }
      if (isFetchError(header)) keep(end);
      at = end;
    }
    this.held = text.slice(at);
    return Buffer.from(kept, 'latin1');
  }

  /** What was still held back. */
  end(): Buffer {
    return Buffer.concat([this.push(Buffer.alloc(0), true), Buffer.from(this.held, 'latin1')]);
  }
}
