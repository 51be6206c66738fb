// Brings a command's URIs into its sandbox, and unpacks archives.
import { once } from 'node:events';
import { createReadStream, createWriteStream } from 'node:fs';
import { chmod, copyFile, mkdir, rm } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { dirname, isAbsolute } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import type { CommandInfo } from '../../generated/types.js';
import { RUNTIME_FILE } from '../../messages/executor-start.js';
import { messageOf } from '../../util/errors.js';
import { glogLine, type Severity } from '../glog.js';
import type { Container } from './container.js';
import { giveTo, pathInside, run } from './sandbox.js';
import { TASK_PATH } from './task-path.js';

const MAX_REDIRECTS = 20;
const STALL_MS = 60_000;

async function download(url: URL, path: string, signal: AbortSignal, redirects = 0): Promise<void> {
  const { get } = url.protocol === 'https:' ? await import('node:https') : await import('node:http');
  const request = get(url, { agent: false, signal, timeout: STALL_MS });
  request.on('timeout', () => request.destroy(new Error('The download stalled'))).on('error', () => {});
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  const { statusCode = 0, headers } = response;
  if (statusCode === 200) return pipeline(response, createWriteStream(path), { signal });
  request.destroy();
  if (statusCode >= 300 && statusCode < 400 && headers.location && redirects < MAX_REDIRECTS) {
    return download(new URL(headers.location, url), path, signal, redirects + 1);
  }
  throw new Error(`Error downloading resource, received HTTP return code ${statusCode}`);
}

const isRemote = (uri: string): boolean => /^https?:\/\//.test(uri);

async function copy(uri: string, path: string, signal: AbortSignal): Promise<void> {
  if (isRemote(uri)) return download(new URL(uri), path, signal);
  const source = uri.replace(/^file:\/\/(localhost(?=\/))?/, '');
  if (!isAbsolute(source)) throw new Error('The local cluster fetches http, https and file URIs, and absolute paths');
  await copyFile(source, path);
}

async function extract(path: string, { sandbox, signal }: Container): Promise<void> {
  const options = { cwd: sandbox, env: { PATH: TASK_PATH }, signal };
  if (/\.(tar|tgz|tbz2|txz|tar\.(gz|bz2|xz))$/.test(path)) {
    await run('tar', ['-xf', path], options);
  } else if (path.endsWith('.zip')) {
    await run('unzip', ['-oq', path], options);
  } else if (path.endsWith('.gz')) {
    await pipeline(createReadStream(path), createGunzip(), createWriteStream(path.slice(0, -'.gz'.length)), { signal });
    await rm(path);
  }
}

/** Unless the cluster is bare, tasks have our Node.js on their PATH, and to fetch it again would cost seconds. */
const isThereAlready = ({ output_file }: CommandInfo.URI, { env }: Container): boolean =>
  env['PATH'] === TASK_PATH && output_file?.startsWith(`${RUNTIME_FILE}.`) === true;

const say = (container: Container, text: string, severity: Severity = 'I'): void =>
  container.complain(glogLine(severity, 'fetcher', text));

const withoutLogin = ({ value }: CommandInfo.URI): string => value.replace(/\/\/[^/]*@/, '//');

async function fetchOne(uri: CommandInfo.URI, container: Container): Promise<void> {
  if (isThereAlready(uri, container)) return;
  const [value, shown] = [uri.value.trim(), withoutLogin(uri)];
  say(container, `Fetching URI '${shown}'`);
  const path = pathInside(container.sandbox, uri.output_file ?? value.slice(value.lastIndexOf('/') + 1));
  await mkdir(dirname(path), { recursive: true });
  if (isRemote(value)) say(container, `Downloading resource from '${shown}' to '${path}'`);
  await copy(value, path, container.signal);
  await giveTo(container.account, path);
  if (uri.executable) await chmod(path, 0o755);
  else if (uri.extract ?? true) await extract(path, container);
  say(container, `Fetched '${shown}' to '${path}'`);
}

/** As with Mesos, the cause of a failure is in the sandbox's stderr and not in the error. */
export async function fetchAll(command: CommandInfo | undefined, container: Container): Promise<void> {
  for (const uri of command?.uris ?? []) {
    try {
      await fetchOne(uri, container);
    } catch (cause) {
      if (!container.signal.aborted)
        say(container, `EXIT with status 1: Failed to fetch '${withoutLogin(uri)}': ${messageOf(cause)}`, 'E');
      throw new Error(`Failed to fetch all URIs for container '${container.id.value}': exited with status 1`, {
        cause,
      });
    }
  }
}
