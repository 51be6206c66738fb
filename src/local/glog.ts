// Log lines in the form of glog, which is how every program of Mesos writes them.
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

export type Severity = 'I' | 'W' | 'E';

/** `source` stands for the file of Mesos that would write the line. Readers tell Mesos's lines from a task's by it. */
export function glogLine(severity: Severity, source: string, text: string): string {
  const now = new Date();
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString();
  const [day, time] = [local.slice(0, 10).replaceAll('-', ''), local.slice(11, 23)];
  return `${severity}${day} ${time}000 ${String(process.pid).padStart(5)} ${source}.cpp:1] ${text}\n`;
}

/** The log of a master or an agent. */
export class LogFile {
  constructor(
    readonly path: string,
    private readonly source: 'master' | 'slave',
  ) {}

  /** Each start of a process begins an empty log. */
  begin(text: string): void {
    mkdirSync(dirname(this.path), { recursive: true });
    writeFileSync(this.path, 'Log line format: [IWEF]yyyymmdd hh:mm:ss.uuuuuu threadid file:line] msg\n');
    this.write(text);
  }

  write(text: string, severity: Severity = 'I'): void {
    try {
      appendFileSync(this.path, glogLine(severity, this.source, text));
    } catch {
      // The cluster's folder is gone or full, which is no reason to stop its tasks.
    }
  }
}
