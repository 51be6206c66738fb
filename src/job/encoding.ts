// A job as bytes, for a task's `data`. See proto/mesos_ts/job.proto.
import { createHash } from 'node:crypto';
import { mesos_ts_Job, mesos_ts_JobEnvelope } from '../generated/codecs.js';
import { asBuffer } from '../generated/runtime.js';
import type { mesos_ts } from '../generated/types.js';
import { invalid, messageOf } from '../util/errors.js';
import { checkJob } from './check.js';
import { JOB, type Shape } from './shape.js';
import type { JobSpec } from './spec.js';

const MAGIC = 0x4a53544d;
/** The envelope's first field, as it is written. */
const PREFIX = Buffer.from('\rMTSJ');
const VERSION = 2;

/** An executor that reads only version 1 would skip `stdin`, and run the task with no input. */
const versionOf = (job: JobSpec): number => (job.stdin ? 2 : 1);

type Fields = Record<string, unknown>;
/** Gives the value that a list or map field is to have. `path` is such as `sidecars.0.env`. */
type Replace = (value: object | undefined, path: string, kind: 'list' | 'map') => object | undefined;

const sha256 = (bytes: Uint8Array): Buffer => createHash('sha256').update(bytes).digest();

function withCollections(shape: Shape, value: unknown, path: string, replace: Replace): unknown {
  if (shape.kind === 'map') return replace(value as object | undefined, path, 'map');
  if (shape.kind === 'list') {
    const items = (value as unknown[] | undefined)?.map((item, at) =>
      withCollections(shape.of, item, `${path}.${at}`, replace),
    );
    return replace(items, path, 'list');
  }
  if (shape.kind !== 'object' || value === undefined) return value;
  const copy: Fields = {};
  for (const [name, field] of Object.entries(shape.fields)) {
    const replaced = withCollections(field, (value as Fields)[name], path ? `${path}.${name}` : name, replace);
    if (replaced !== undefined) copy[name] = replaced;
  }
  return copy;
}

/** Equal jobs give equal bytes, whatever the order of their keys. */
export function encodeJob(job: JobSpec): Buffer {
  checkJob(job);
  const empty = { list: [] as string[], map: [] as string[] };
  const sorted = withCollections(JOB, job, '', (value, path, kind) => {
    if (value && Object.keys(value).length === 0) empty[kind].push(path);
    if (!value || kind === 'list') return value;
    return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
  }) as mesos_ts.Job;
  const bytes = mesos_ts_Job.encode({ ...sorted, emptyLists: empty.list, emptyMaps: empty.map });
  return mesos_ts_JobEnvelope.encode({ magic: MAGIC, version: versionOf(job), job: bytes, sha256: sha256(bytes) });
}

function readJob(envelope: mesos_ts.JobEnvelope): JobSpec {
  if (!sha256(envelope.job).equals(envelope.sha256)) throw new Error('Its checksum does not match.');
  const wire = mesos_ts_Job.decode(envelope.job);
  const empty = { list: new Set(wire.emptyLists), map: new Set(wire.emptyMaps) };
  const job = withCollections(JOB, wire, '', (value, path, kind) => {
    if (value || !empty[kind].has(path)) return value;
    return kind === 'list' ? [] : {};
  }) as JobSpec;
  checkJob(job);
  if (versionOf(job) !== envelope.version) throw new Error(`It has version ${envelope.version} by mistake.`);
  return job;
}

/** Throws for anything but the whole, unchanged output of `encodeJob`. */
export function decodeJob(data: Uint8Array): JobSpec {
  if (!PREFIX.equals(asBuffer(data).subarray(0, PREFIX.length))) {
    throw invalid("The task's data is not a mesos-ts job. Make it with encodeJob.");
  }
  let version: number;
  try {
    const envelope = mesos_ts_JobEnvelope.decode(data);
    version = envelope.version;
    if (version >= 1 && version <= VERSION) return readJob(envelope);
  } catch (error) {
    throw invalid(`The job in the task's data is damaged. ${messageOf(error)}`);
  }
  throw invalid(
    `The job in the task's data has version ${version}, and this mesos-ts reads up to ${VERSION}. Use one release on both sides.`,
  );
}
