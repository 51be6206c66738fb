// The files API of a master or an agent.
import { createReadStream, type Stats } from 'node:fs';
import { open, readdir, stat } from 'node:fs/promises';
import { userInfo } from 'node:os';
import { basename, join, posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { agent as api, FileInfo } from '../../generated/types.js';
import { toNanoseconds } from '../../mesos/durations.js';
import type { LogFile } from '../glog.js';
import { replyJson } from './calls.js';
import { badRequest, Refusal, type Exchange } from './server.js';

/** Sixteen pages: the most that Mesos gives at a time. */
const MAX_READ_BYTES = 65_536;

/** Gives the place on disk of a path that a caller names, or refuses. */
export type Files = (path: string) => Promise<string>;

export const onlyLog =
  (name: string, log: LogFile): Files =>
  async (path) => {
    if (path.replace(/\/$/, '') !== name) throw new Refusal(404);
    return log.path;
  };

async function locate(files: Files, path: string): Promise<[string, Stats]> {
  const real = await files(path);
  return [real, await stat(real)];
}

async function locateFile(files: Files, path: string, verb: string): Promise<[string, Stats]> {
  const [real, stats] = await locate(files, path);
  if (!stats.isFile()) throw badRequest(`Cannot ${verb} a ${stats.isDirectory() ? 'directory' : 'special file'}.\n`);
  return [real, stats];
}

export async function readFile(
  files: Files,
  { path, offset, length = Infinity }: api.Call.ReadFile,
): Promise<api.Response.ReadFile> {
  const [real, { size }] = await locateFile(files, path, 'read');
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

export async function listFiles(files: Files, path: string): Promise<FileInfo[]> {
  const [real, stats] = await locate(files, path);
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
async function serveDownload(files: Files, exchange: Exchange): Promise<void> {
  const [real, { size }] = await locateFile(files, askedPath(exchange), 'download');
  exchange.response.writeHead(200, {
    'Content-Type': 'application/octet-stream',
    'Content-Length': size,
    'Content-Disposition': `attachment; filename=${encodeURIComponent(basename(real))}`,
  });
  if (size === 0) exchange.response.end();
  else await pipeline(createReadStream(real, { end: size - 1 }), exchange.response);
}

/** GET /files/read. Without an offset it gives the file's size in its place. */
async function serveRead(files: Files, exchange: Exchange): Promise<void> {
  const [offset, length] = ['offset', 'length'].map((name) => {
    const value = Number(exchange.url.searchParams.get(name) ?? -1);
    if (!Number.isSafeInteger(value) || value < -1) throw badRequest(`Failed to parse ${name}.\n`);
    return value < 0 ? undefined : value;
  });
  const { size, data } = await readFile(files, { path: askedPath(exchange), offset: offset ?? Infinity, length });
  replyJson(exchange, { data: Buffer.from(data).toString(), offset: Math.min(offset ?? size, size) });
}

export const FILE_ENDPOINTS = new Map([
  ['/files/download', serveDownload],
  ['/files/read', serveRead],
]);
