// The processes of this machine, from /proc, or from `ps` where there is none.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';

export interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
  session: number;
  /** Differs between two processes that had the same pid. */
  identity: string;
  /** With the time of the children that it has waited for. */
  userSeconds: number;
  systemSeconds: number;
  residentBytes: number;
}

const HAS_PROC = existsSync('/proc/self/stat');
const TICKS_PER_SECOND = 100;
const PAGE_BYTES = 4096;

/** Empty if the process has ended or is another user's. */
function readProc(pid: number | string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

function ps(...args: string[]): string {
  try {
    return execFileSync('/bin/ps', args, { encoding: 'utf8', maxBuffer: 2 ** 26, env: { LC_ALL: 'C' } });
  } catch {
    return '';
  }
}

function fromProc(pid: string): ProcessEntry[] {
  const stat = readProc(pid, 'stat');
  // The name before the fields may hold spaces and brackets. Numbers are as in proc(5).
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const field = (number: number): number => Number(fields[number - 3]);
  if (stat === '' || fields[0] === 'Z' || fields[0] === 'X') return [];
  return [
    {
      pid: Number(pid),
      parent: field(4),
      group: field(5),
      session: field(6),
      identity: `${pid}@${field(22)}`,
      userSeconds: (field(14) + field(16)) / TICKS_PER_SECOND,
      systemSeconds: (field(15) + field(17)) / TICKS_PER_SECOND,
      residentBytes: field(24) * PAGE_BYTES,
    },
  ];
}

function fromPs(line: string): ProcessEntry[] {
  const [pid, parent, group, state, kilobytes, time, ...started] = line.trim().split(/\s+/);
  if (!time || state?.startsWith('Z')) return [];
  return [
    {
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      session: Number(group),
      identity: `${pid}@${started.join(' ')}`,
      userSeconds: time.split(':').reduce((seconds, part) => seconds * 60 + Number(part), 0),
      systemSeconds: 0,
      residentBytes: Number(kilobytes) * 1024,
    },
  ];
}

const PS_COLUMNS = 'pid=,ppid=,pgid=,state=,rss=,time=,lstart=';

export function findProcess(pid: number): ProcessEntry | undefined {
  return (HAS_PROC ? fromProc(String(pid)) : fromPs(ps('-o', PS_COLUMNS, '-p', String(pid))))[0];
}

/** Every process that has not ended. */
export function listProcesses(): ProcessEntry[] {
  if (!HAS_PROC) return ps('-axo', PS_COLUMNS).split('\n').flatMap(fromPs);
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap(fromProc);
}

/** The `NAME=value` entries that a process started with. */
export function environmentOf(pid: number): string[] {
  return HAS_PROC ? readProc(pid, 'environ').split('\0') : ps('-wwE', '-o', 'command=', '-p', String(pid)).split(/\s/);
}
