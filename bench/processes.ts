// Building, running and weighing the processes that are measured. Weighing needs Linux's /proc.
import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';

/** Extra certificates more than double an empty Node's start, which would flatter every ratio to it. */
export const ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(NODE_EXTRA_CA_CERTS|MESOS_.*|CI|NO_COLOR)$/.test(name)),
);

export const scratch = mkdtempSync(join(tmpdir(), 'mesos-ts-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

export async function run([program = '', ...args]: string[], env = ENV, cwd?: string): Promise<string> {
  return (await promisify(execFile)(program, args, { env, cwd, maxBuffer: 2 ** 26 })).stdout;
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

/** From a program's start to its end. Forking this large process comes before the clock, and is not counted. */
export function timeRun(command: string[], env = ENV): Promise<number> {
  const running = run(command, env);
  return timed(() => running);
}

/** The command of a Node that does nothing. */
export function emptyNode(): string[] {
  writeFileSync(join(scratch, 'empty.cjs'), '');
  return [process.execPath, join(scratch, 'empty.cjs')];
}

/** Bundles a program of bench/ as the product is bundled, with the sources of the clone in `folder`. Gives its command. */
export async function bundled(program: string, folder: string): Promise<[node: string, file: string]> {
  const outfile = join(mkdtempSync(join(scratch, 'program-')), 'main.mjs');
  await build({
    stdin: {
      contents: readFileSync(join(import.meta.dirname, `${program}.ts`)),
      loader: 'ts',
      resolveDir: join(folder, 'bench', dirname(program)),
    },
    outfile,
    bundle: true,
    platform: 'node',
    format: 'esm',
    target: 'node20',
    minifySyntax: true,
    external: ['./devtools.js'],
    define: { 'process.env.NODE_ENV': '"production"' },
    banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
  });
  return [process.execPath, outfile];
}

export const NEEDS_PEER = "Debian's golang-go and golang-github-mesos-mesos-go-dev";

let peerBuilt: Promise<string | undefined> | undefined;

/** The path of the Go program, or nothing if Go or mesos-go is not installed. */
export function peer(): Promise<string | undefined> {
  const env = { ...ENV, GO111MODULE: 'off', GOPATH: ENV['GOPATH'] ?? '/usr/share/gocode', GOFLAGS: '' };
  const program = join(scratch, 'peer');
  peerBuilt ??= run(['go', 'list', 'github.com/mesos/mesos-go/api/v1/lib'], env).then(
    () => run(['go', 'build', '-o', program, join(import.meta.dirname, 'peer/main.go')], env).then(() => program),
    () => undefined,
  );
  return peerBuilt;
}

const statusMegabytes = (pid: number, field: string): number =>
  (Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) * 1024) / 1e6;

export const residentMegabytes = (pid: number): number => statusMegabytes(pid, 'VmRSS');

export const peakMegabytes = (pid: number): number => statusMegabytes(pid, 'VmHWM');

/** Of all its threads. */
export const cpuMs = (pid: number): number =>
  readdirSync(`/proc/${pid}/task`)
    .map((thread) => parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'utf8')) / 1e6)
    .reduce((sum, ms) => sum + ms);

/** The time that `work` takes, and the share of a core that these processes use meanwhile. */
export async function watched(pids: number[], work: () => Promise<unknown>): Promise<{ ms: number; percent: number }> {
  const used = (): number => pids.reduce((sum, pid) => sum + cpuMs(pid), 0);
  const before = used();
  const ms = await timed(work);
  return { ms, percent: ((used() - before) / ms) * 100 };
}
