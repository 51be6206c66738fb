// Reads a job file: JSON or YAML, with one job or several, in our words or Marathon's.
import { dirname } from 'node:path';
import { readUserText } from '../system/user-files.js';
import { invalid } from '../util/errors.js';
import { printable, quote } from '../util/text.js';
import { caveatsOf, describeCaveat } from './caveats.js';
import { findJobProblem } from './check.js';
import { readApp } from './formats/marathon.js';
import { word, type FieldPath } from './shape.js';
import type { JobSpec } from './spec.js';
import { Field, Reading } from './syntax/field.js';
import { parseJsonTree } from './syntax/json-tree.js';
import { FileError, type TreeNode } from './syntax/tree.js';
import { parseYamlTree } from './syntax/yaml-tree.js';

export interface JobFileOptions {
  /** Every job of the file is a service. */
  service?: boolean;
}

export interface JobFile {
  jobs: JobSpec[];
  /** Each is a line for a person. */
  warnings: string[];
}

function parse(path: string, text: string): TreeNode[] {
  const isJson = /\.jsonc?$/i.test(path) || (!/\.ya?ml$/i.test(path) && /^\s*[{[/]/.test(text));
  return (isJson ? parseJsonTree(text) : parseYamlTree(text)).filter(({ value }) => value !== null);
}

/** Finds the apps in a list, in a Marathon group, or in an answer of Marathon's API. */
function* appsIn(field: Field, group: string): Generator<[app: Field, group: string]> {
  const wrapped = field.get('app');
  if (field.kind === 'list') {
    for (const item of field.items()) yield* appsIn(item.asRoot(), group);
  } else if (wrapped?.kind === 'object') {
    field.fields({}, { apart: ['app'] });
    yield [wrapped.asRoot(), group];
  } else if (field.get('apps') ?? field.get('groups')) {
    const ignored = ['dependencies', 'enforceRole', 'pods', 'version'];
    const { id = '' } = field.fields<{ id?: string }>({ id: word }, { apart: ['apps', 'groups'], ignored });
    for (const member of [...field.itemsOf('apps'), ...field.itemsOf('groups')]) {
      yield* appsIn(member.asRoot(), id.startsWith('/') ? id : `${group}/${id}`);
    }
  } else {
    yield [field, group];
  }
}

/** Words a problem of the job from the innermost part whose place in the file is known. */
function errorAt(job: JobSpec, app: Field, { origins }: Reading, path: FieldPath, problem: string): FileError {
  let error = app.error(problem, path);
  let part: unknown = job;
  for (const [at, step] of path.entries()) {
    part = (part as Record<string, unknown> | undefined)?.[step];
    const origin = typeof part === 'object' && part !== null ? origins.get(part) : undefined;
    if (origin) error = origin.error(problem, path.slice(at + 1));
  }
  return error;
}

function check(job: JobSpec, app: Field, reading: Reading): void {
  const found = findJobProblem(job);
  if (found) throw errorAt(job, app, reading, ...found);
  for (const caveat of caveatsOf(job)) {
    if (caveat.harmful) throw errorAt(job, app, reading, caveat.path, caveat.problem);
    reading.caveats.push(describeCaveat(caveat, job.id));
  }
}

function readJobs(documents: TreeNode[], reading: Reading, folder: string, service: boolean): JobSpec[] {
  const jobs = new Map<string, JobSpec>();
  for (const document of documents) {
    for (const [app, group] of appsIn(new Field(document, reading), '')) {
      const job = readApp(app, group, folder, service);
      check(job, app, reading);
      if (jobs.has(job.id)) throw app.error(`${quote(job.id)} is taken by an earlier job of this file.`, ['id']);
      jobs.set(job.id, job);
    }
  }
  if (jobs.size === 0)
    throw new FileError(1, 'The file holds no job. The smallest one is {"id": "hello", "cmd": "echo hello"}.');
  return [...jobs.values()];
}

/** Gives every job of the file, or throws an error that names the line and the field. `-` is standard input. */
export function readJobFile(path: string, { service = false }: JobFileOptions = {}): JobFile {
  const text = readUserText(path, 'job file');
  const name = path === '-' ? 'stdin' : printable(path);
  const reading = new Reading();
  try {
    const jobs = readJobs(parse(path, text), reading, dirname(path), service);
    const ignored = [...reading.ignored].join(', ');
    const warnings = ignored ? [`mesos-ts does not act on these Marathon fields: ${ignored}.`] : [];
    return { jobs, warnings: [...warnings, ...reading.caveats].map((warning) => `${name}: ${warning}`) };
  } catch (error) {
    throw error instanceof FileError ? invalid(`${name}:${error.line}: ${error.message}`) : error;
  }
}
