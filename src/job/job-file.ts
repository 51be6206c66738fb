// Reads a job file: JSON or YAML, with one job or several, in our words or another scheduler's.
import { dirname } from 'node:path';
import { readUserText } from '../system/user-files.js';
import { invalid } from '../util/errors.js';
import { listSome, printable, quote } from '../util/text.js';
import { caveatsOf, describeCaveat } from './caveats.js';
import { findJobProblem } from './check.js';
import { composeVariables, Interpolation } from './formats/compose-variables.js';
import { withGroupsExpanded } from './formats/marathon.js';
import type { Format } from './formats/names.js';
import type { Surroundings } from './formats/reader.js';
import { isCompose, jobsIn, otherSyntaxIn, type FoundJob } from './formats/tell.js';
import type { FieldPath } from './shape.js';
import type { AfterPlaces, JobSpec } from './spec.js';
import { Field, present, Reading } from './syntax/field.js';
import { parseJsonTree } from './syntax/json-tree.js';
import { Template } from './syntax/template.js';
import { FileError, type TreeNode } from './syntax/tree.js';
import { parseYamlTree } from './syntax/yaml-tree.js';

export interface JobFileOptions {
  /** Every job of the file is a service. */
  service?: boolean;
  /** By default, each job's fields tell it. */
  format?: Format;
  /** The values for `${NAME}` and `{{ NAME }}`. */
  set?: [name: string, value: string][];
}

export interface JobFile {
  jobs: JobSpec[];
  /** Each is a line for a person. */
  warnings: string[];
  /** For the jobs that Marathon would keep up, and that will run only to their end. */
  notice?: string;
  /** The file that each executor's data came from. */
  dataFiles: ReadonlyMap<string, string>;
  afterAt: AfterPlaces;
}

function parse(path: string, text: string): TreeNode[] {
  const isJson = /\.jsonc?$/i.test(path) || (!/\.ya?ml$/i.test(path) && /^\s*[{[/]/.test(text));
  return (isJson ? parseJsonTree(text) : parseYamlTree(text)).filter(({ value }) => value !== null);
}

/** Words a problem of the job from the innermost part whose place in the file is known. */
function errorAt({ job, field, format }: FoundJob, path: FieldPath, problem: string): FileError {
  if (path[0] === 'id') return field.error(problem, format === 'compose' ? [] : [format === 'chronos' ? 'name' : 'id']);
  const { origins } = field.reading;
  let error = (origins.get(job) ?? field).error(problem, path);
  let part: unknown = job;
  for (const [at, step] of path.entries()) {
    part = (part as Record<string, unknown> | undefined)?.[step];
    const origin = typeof part === 'object' && part !== null ? origins.get(part) : undefined;
    if (origin) error = origin.error(problem, path.slice(at + 1));
  }
  return error;
}

function checked(found: FoundJob, job: JobSpec): JobSpec {
  const problem = findJobProblem(job);
  if (problem) throw errorAt(found, ...problem);
  for (const caveat of caveatsOf(job)) {
    if (caveat.harmful) throw errorAt(found, caveat.path, caveat.problem);
    found.field.reading.caveats.push(describeCaveat(caveat, job.id));
  }
  return job;
}

function finished(all: FoundJob[], service: boolean): JobSpec[] {
  const specs = all.map(({ job }) => job);
  const ids = new Set<string>();
  return all.map((found) => {
    const { job } = found;
    if (ids.has(job.id)) throw errorAt(found, ['id'], `${quote(job.id)} is taken by an earlier job of this file.`);
    ids.add(job.id);
    return checked(
      found,
      present({ ...job, after: withGroupsExpanded(job, specs), restart: service ? 'always' : job.restart }),
    );
  });
}

function warningsOf({ ignored, misplaced, differences, caveats }: Reading, name: string): string[] {
  const sentences = [...ignored].map(
    ([scheduler, names]) => `mesos-ts does not act on these ${scheduler} fields: ${[...names].join(', ')}.`,
  );
  if (misplaced.size > 0) sentences.push(`Unlike Marathon, mesos-ts acts on ${[...misplaced].join(', ')}.`);
  return [
    ...(sentences.length > 0 ? [`${name}: ${sentences.join(' ')}`] : []),
    ...[...differences].map(([sentence, line]) => `${name}:${line}: ${sentence}`),
    ...caveats.map((caveat) => `${name}: ${caveat}`),
  ];
}

function noticeOf(all: FoundJob[]): string | undefined {
  const ids = all.flatMap(({ job, format }) =>
    (format === 'marathon' || format === 'pod') && !job.restart ? job.id : [],
  );
  if (ids.length === 0) return undefined;
  return `Marathon would keep ${printable(listSome(ids))} up. Here a task that ends is not started again, unless you add --service.`;
}

function placesOfAfter(all: FoundJob[], name: string): AfterPlaces {
  return all.flatMap(({ job, field }): AfterPlaces => {
    if (!job.after?.length) return [];
    // An app may have its dependencies from its group alone.
    const key = ['after', 'depends_on', 'parents'].find((each) => field.get(each)) ?? 'dependencies';
    const { line, message } = field.error(`of ${printable(job.id)}`, [key]);
    return [[job.id, `${name}:${line}: ${message}`]];
  });
}

/** Gives every job of the file, or throws an error that names the line and the field. `-` is standard input. */
export function readJobFile(path: string, { service = false, format, set = [] }: JobFileOptions = {}): JobFile {
  const text = readUserText(path, 'job file');
  const name = path === '-' ? 'stdin' : printable(path);
  const values = new Map(set);
  const unused = new Set(values.keys());
  const template = new Template(text, values);
  const reading = new Reading();
  const around: Surroundings = { folder: dirname(path), service, group: '', dependencies: [], variables: values };

  const read = (document: TreeNode): FoundJob[] => {
    if (format ? format !== 'compose' : !isCompose(new Field(document, reading))) {
      return [
        ...jobsIn(
          new Field(
            template.fill(document, ({ value }) => value),
            reading,
          ),
          around,
          format,
        ),
      ];
    }
    // Compose has more forms of `${NAME}`, and an escape for them, so it fills those itself.
    const written = template.fill(document, (hole) =>
      hole.written.startsWith('$') ? hole.written : hole.value.replaceAll('$', () => '$$'),
    );
    const variables = composeVariables(around.folder, values);
    for (const given of unused) if (given === 'COMPOSE_PROFILES' || text.includes(given)) unused.delete(given);
    return [
      ...jobsIn(
        new Field(new Interpolation(variables, reading).fill(written), reading),
        { ...around, variables },
        'compose',
      ),
    ];
  };

  try {
    const found = parse(path, template.text).flatMap(read);
    if (found.length === 0) {
      const why = [...reading.differences.keys()].at(-1) ?? 'The smallest one is {"id": "hello", "cmd": "echo hello"}.';
      throw new FileError(1, `The file holds no job. ${why}`);
    }
    const jobs = finished(found, service);
    const unfilled = [...unused]
      .filter((given) => !template.has(given))
      .map((given) => `${name}: --set ${printable(given)} fills nothing in this file.`);
    return {
      jobs,
      warnings: [...warningsOf(reading, name), ...unfilled],
      notice: service ? undefined : noticeOf(found),
      dataFiles: reading.dataFiles,
      afterAt: placesOfAfter(found, name),
    };
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    const { line, message } = otherSyntaxIn(text) ?? error;
    throw invalid(`${name}:${line}: ${template.fillText(message, ({ written }) => written)}`);
  }
}
