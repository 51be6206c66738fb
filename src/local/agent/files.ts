// An agent serves its log and what is in sandboxes, and nothing else, wherever a path or a link points.
import { realpath } from 'node:fs/promises';
import { basename, join, posix, sep } from 'node:path';
import { onlyLog, type Files } from '../http/files.js';
import { badRequest, Refusal } from '../http/server.js';
import type { Agent } from './agent.js';
import { volumesFolder } from './sandbox.js';

export const AGENT_LOG = '/slave/log';
const SANDBOX = /^\/frameworks\/[^/]+\/executors\/[^/]+\/runs\/[^/]+/;

const isUnder = (path: string, folder: string): boolean => (path + sep).startsWith(folder + sep);

/** `path` is a sandbox's short name, /frameworks/…, or its place on disk. */
async function locate(agent: Agent, path: string): Promise<string> {
  const short = isUnder(path, agent.sandboxes) ? path.slice(agent.sandboxes.length) : path;
  const [run] = SANDBOX.exec(short) ?? [];
  if (!run) return onlyLog(AGENT_LOG, agent.log)(path);
  if (posix.normalize(run) !== run) throw new Refusal(404);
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
  return real;
}

export const filesOf =
  (agent: Agent): Files =>
  (path) =>
    locate(agent, path);
