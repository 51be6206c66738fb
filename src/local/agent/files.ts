// Serves what is in sandboxes, and nothing outside them, wherever a path or a link points.
import { createReadStream, type Stats } from 'node:fs';
import { open, readdir, realpath, stat } from 'node:fs/promises';
import { userInfo } from 'node:os';
import { basename, join, posix, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { agent as api, FileInfo } from '../../generated/types.js';
import { toNanoseconds } from '../../mesos/durations.js';
import { replyJson } from '../http/calls.js';
import { badRequest, Refusal, type Exchange } from '../http/server.js';
import type { Agent } from './agent.js';
import { volumesFolder } from './sandbox.js';

/** Sixteen pages: the most that Mesos gives at a time. */
const MAX_READ_BYTES = 65_536;
const SANDBOX = /^\/frameworks\/[^/]+\/executors\/[^/]+\/runs\/[^/]+/;

const isUnder = (path: string, folder: string): boolean => (path + sep).startsWith(folder + sep);

/** `path` is a sandbox's short name, /frameworks/…, or its place on disk. */
async function locate(agent: Agent, path: string): Promise<[string, Stats]> {
  const short = isUnder(path, agent.sandboxes) ? path.slice(agent.sandboxes.length) : path;
  const [run] = SANDBOX.exec(short) ?? [];
  if (!run || posix.normalize(run) !== run) throw new Refusal(404);
  // Only the latest run has a short name.
  if (short === path && basename(run) !== 'latest') throw new Refusal(404);
  const found = await Promise.all([realpath(join(agent.sandboxes, run)), realpath(`${agent.sandboxes}${short}`)]).catch(
    () => undefined,
  );
  if (!found) throw new Refusal(404);
  const [sandbox, real] = found;
  const allowed =
    isUnder(sandbox, agent.sandboxes) && (isUnder(real, sandbox) || isUnder(real, volumesFolder(agent.folder)));
  if (!allowed) throw badRequest(`'${path}' is inaccessible.\n`);
  return [real, await stat(real)];
}

async function locateFile(agent: Agent, path: string, verb: string): Promise<[string, Stats]> {
  const [real, stats] = await locate(agent, path);
  if (!stats.isFile()) throw badRequest(`Cannot ${verb} a ${stats.isDirectory() ? 'directory' : 'special file'}.\n`);
  return [real, stats];
}

export async function readFile(
  agent: Agent,
  { path, offset, length = Infinity }: api.Call.ReadFile,
): Promise<api.Response.ReadFile> {
  const [real, { size }] = await locateFile(agent, path, 'read');
  const data = Buffer.alloc(Math.max(0, Math.min(length, size - offset, MAX_READ_BYTES)));
  if (data.length === 0) return { size, data };
  const file = await open(real);
  const { bytesRead } = await file.read(data, 0, data.length, offset).finally(() => file.close());
  return { size, data: data.subarray(0, bytesRead) };
}

function ownerName(id: number): string {
  if (id === 0) return 'root';
  try {
    return id === process.getuid?.() ? userInfo().username : String(id);
  } catch {
    return String(id);
  }
}

export async function listFiles(agent: Agent, path: string): Promise<FileInfo[]> {
  const [real, stats] = await locate(agent, path);
  const names = stats.isDirectory() ? (await readdir(real)).toSorted() : [];
  const infos = names.map(async (name): Promise<FileInfo[]> => {
    const entry = await stat(join(real, name)).catch(() => undefined);
    if (!entry) return [];
    const { nlink, size, mode, uid, gid, mtimeMs } = entry;
    const mtime = toNanoseconds(Math.floor(mtimeMs / 1000) * 1000);
    return [{ path: posix.join(path, name), nlink, size, mtime, mode, uid: ownerName(uid), gid: ownerName(gid) }];
  });
  return (await Promise.all(infos)).flat();
}

function askedPath({ url }: Exchange): string {
  const path = url.searchParams.get('path');
  if (!path) throw badRequest("Expecting 'path=value' in query.\n");
  return path;
}

/** GET /files/download. A file that is still growing is sent as it was. */
export async function serveDownload(agent: Agent, exchange: Exchange): Promise<void> {
  const [real, { size }] = await locateFile(agent, askedPath(exchange), 'download');
  exchange.response.writeHead(200, {
    'Content-Type': 'application/octet-stream',
    'Content-Length': size,
    'Content-Disposition': `attachment; filename=${encodeURIComponent(basename(real))}`,
  });
  if (size === 0) exchange.response.end();
  else await pipeline(createReadStream(real, { end: size - 1 }), exchange.response);
}

/** GET /files/read. Without an offset it gives the file's size in its place. */
export async function serveRead(agent: Agent, exchange: Exchange): Promise<void> {
  const [offset, length] = ['offset', 'length'].map((name) => {
    const value = Number(exchange.url.searchParams.get(name) ?? -1);
    if (!Number.isSafeInteger(value) || value < -1) throw badRequest(`Failed to parse ${name}.\n`);
    return value < 0 ? undefined : value;
  });
  const { size, data } = await readFile(agent, { path: askedPath(exchange), offset: offset ?? Infinity, length });
  replyJson(exchange, { data: Buffer.from(data).toString(), offset: Math.min(offset ?? size, size) });
}
