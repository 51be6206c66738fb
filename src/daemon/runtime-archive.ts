// Packs the Node.js that runs the daemon, with its loader and libraries, for agents and images that have none.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createWriteStream, existsSync, statSync } from 'node:fs';
import { chmod, mkdir, mkdtemp, readdir, rename, rm, symlink } from 'node:fs/promises';
import { basename, isAbsolute, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { createGzip } from 'node:zlib';
import { RUNTIME_FOLDER } from '../messages/executor-start.js';
import { makePrivateFolder, shortHash, stateFolder } from '../system/folders.js';

const STALE_MS = 30 * 86_400_000;

/** Changes when the file does. Agents cache by URI, so this is part of it. */
export function fingerprintOf(path: string): string {
  const { size, mtimeMs } = statSync(path);
  return shortHash(`${path}\n${size}\n${mtimeMs}`);
}

/** Asked of a new process, because ours has loaded more since it started, and a report of it would block. */
async function librariesOfNode(): Promise<string[]> {
  const script = 'process.report.getReport().sharedObjects.join("\\n")';
  const env = { LD_LIBRARY_PATH: process.env['LD_LIBRARY_PATH'] };
  const { stdout } = await promisify(execFile)(process.execPath, ['-p', script], { env });
  return stdout.split('\n').filter((path) => isAbsolute(path) && path !== process.execPath);
}

async function linkParts(root: string): Promise<void> {
  await mkdir(join(root, 'lib'), { recursive: true });
  // Tasks may run as anyone.
  for (const folder of [root, join(root, 'lib')]) await chmod(folder, 0o755);
  await symlink(process.execPath, join(root, 'node'));
  for (const path of await librariesOfNode()) {
    const name = basename(path);
    await symlink(path, /^ld(-|64\.|\.)/.test(name) ? join(root, 'loader') : join(root, 'lib', name));
  }
}

export class RuntimeArchive {
  private readonly folder = join(stateFolder(), 'runtimes');
  private packing: Promise<void> | undefined;
  /** Taken now, because an upgrade may remove the file. */
  readonly name = `node-${process.version}-linux-${process.arch}-${fingerprintOf(process.execPath)}.tar.gz`;

  /** It takes some seconds the first time, so it waits until an agent asks. */
  async path(): Promise<string> {
    const path = join(this.folder, this.name);
    if (!existsSync(path)) await (this.packing ??= this.pack(path).finally(() => (this.packing = undefined)));
    return path;
  }

  private async pack(path: string): Promise<void> {
    for (const name of await readdir(makePrivateFolder(this.folder))) {
      const old = join(this.folder, name);
      const { mtimeMs = Infinity } = statSync(old, { throwIfNoEntry: false }) ?? {};
      if (Date.now() - mtimeMs > STALE_MS) await rm(old, { recursive: true, force: true });
    }
    const stage = await mkdtemp(join(this.folder, 'draft-'));
    try {
      await linkParts(join(stage, RUNTIME_FOLDER));
      const tar = spawn('tar', ['-chf', '-', RUNTIME_FOLDER], { cwd: stage, stdio: ['ignore', 'pipe', 'inherit'] });
      const draft = join(stage, 'archive');
      await Promise.all([once(tar, 'close'), pipeline(tar.stdout, createGzip({ level: 1 }), createWriteStream(draft))]);
      if (tar.exitCode !== 0) throw new Error(`tar could not pack ${process.execPath} for the agents.`);
      await rename(draft, path);
    } finally {
      await rm(stage, { recursive: true, force: true });
    }
  }
}
