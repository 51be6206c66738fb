// The agents' operator API: what containers use, and sandboxes whose logs are made up as they are read.
import * as codecs from '../../src/generated/codecs.js';
import type { agent } from '../../src/generated/types.js';
import { cycle, hash, times, type Agent } from './cluster.js';
import { unanswered } from './http.js';
import type { Ledger } from './ledger.js';
import { runningTask, STARTED_AT, type Task } from './messages.js';

const LINE_BYTES = 128;
/** A little over 10 GB. */
const LOG_LINES = 80_000_000;
const MOST_READ_BYTES = 64 * 1024;
const LEVELS = ['\x1b[32mINFO\x1b[0m', '\x1b[32mINFO\x1b[0m', '\x1b[36mDEBUG\x1b[0m', '\x1b[33mWARN\x1b[0m'];

const sizeOf = (path: string): number => (path.endsWith('stdout') ? LOG_LINES * LINE_BYTES : 0);

function logLine(number: number): string {
  const time = new Date(STARTED_AT * 1000 + number * 30).toISOString();
  const request = `GET /v1/orders/${hash(number, 21)} took ${hash(number, 22) % 900} ms`;
  return `${`${time} ${cycle(LEVELS, hash(number, 23))} request ${number} ${request} `.padEnd(LINE_BYTES - 1, '.')}\n`;
}

function read({ path, offset, length = MOST_READ_BYTES }: agent.Call.ReadFile): agent.Response.ReadFile {
  const size = sizeOf(path);
  const bytes = Math.max(0, Math.min(length, MOST_READ_BYTES, size - offset));
  const [first, skipped] = [Math.floor(offset / LINE_BYTES), offset % LINE_BYTES];
  const lines = times(Math.ceil((skipped + bytes) / LINE_BYTES), (line) => logLine(first + line));
  return { size, data: Buffer.from(lines.join('')).subarray(skipped, skipped + bytes) };
}

/** Each task uses a steady share of what it asked for. */
function container({ id, executorId, frameworkId, containerId, use }: Task): agent.Response.GetContainers.Container {
  const now = Date.now() / 1000;
  const share = parseInt(containerId.slice(0, 2), 16) / 256;
  return {
    framework_id: { value: frameworkId },
    executor_id: { value: executorId ?? id },
    container_id: { value: containerId },
    resource_statistics: {
      timestamp: now,
      cpus_user_time_secs: (now - STARTED_AT) * use.cpus * share,
      cpus_system_time_secs: 0,
      cpus_limit: use.cpus,
      mem_rss_bytes: Math.round(use.mem * share * 2 ** 20),
      mem_limit_bytes: use.mem * 2 ** 20,
    },
  };
}

function answer(ledger: Ledger, on: Agent, call: agent.Call): agent.Response {
  if (call.read_file) return { read_file: read(call.read_file) };
  if (call.list_files) {
    const paths = ['stderr', 'stdout'].map((name) => `${call.list_files?.path}/${name}`);
    return { list_files: { file_infos: paths.map((path) => ({ path, size: sizeOf(path), mode: 0o100644 })) } };
  }
  if (call.type === 'GET_FLAGS') return { get_flags: { flags: [{ name: 'work_dir', value: '/var/lib/mesos' }] } };
  if (call.type !== 'GET_CONTAINERS') unanswered(`an agent's ${call.type}`);
  const tasks = [...ledger.cluster.tasksOn(on).map(runningTask), ...ledger.oursOn(on)];
  return { get_containers: { containers: tasks.map(container) } };
}

export function answerAsAgent(ledger: Ledger, id: string, body: Buffer): Uint8Array[] {
  const call = codecs.agent_Call.decode(body);
  const type = call.type as agent.Response.Type;
  return [codecs.agent_Response.encode({ type, ...answer(ledger, ledger.cluster.agentWithId(id), call) })];
}
