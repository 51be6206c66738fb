// Checks a job before anything is stored or sent. Patterns in constraints are left to whoever compiles them.
import { isRecord } from '../mesos/json.js';
import { invalid } from '../util/errors.js';
import { didYouMean } from '../util/suggest.js';
import { printable, quote } from '../util/text.js';
import { constraintProblem, ruleProblems, type Problem, type Problems } from './rules.js';
import { CONSTRAINT, JOB, formatPath, type FieldPath, type ObjectShape, type Shape } from './shape.js';
import type { JobConstraint, JobSpec } from './spec.js';

/** What is wrong with a single value, if anything. Lists, maps and objects are judged only by their kind. */
export function valueProblem(shape: Shape, value: unknown): string | undefined {
  switch (shape.kind) {
    case 'flag':
      return typeof value === 'boolean' ? undefined : 'must be true or false.';
    case 'number': {
      const { min, max, whole } = shape;
      const fits = typeof value === 'number' && value >= min && value <= max && (!whole || Number.isInteger(value));
      return fits
        ? undefined
        : `must be a ${whole ? 'whole ' : ''}number from ${min} to ${max.toLocaleString('en-US')}.`;
    }
    case 'choice':
      if (typeof value !== 'string') return `must be one of ${shape.of.join(', ')}.`;
      if (shape.of.includes(value)) return undefined;
      return `cannot be ${quote(value)}.${didYouMean(value, shape.of) || ` It takes ${shape.of.join(', ')}.`}`;
    case 'list':
      return Array.isArray(value) ? undefined : 'must be a list.';
    case 'map':
    case 'object':
      return isRecord(value) ? undefined : 'must be an object of names and values.';
    default:
      if (typeof value !== 'string') return 'must be text.';
      if (shape.kind === 'word' && value.trim() === '') return 'is empty.';
      if (shape.kind !== 'data' && value.includes('\0')) return 'holds a NUL character.';
      return /\p{Surrogate}/u.test(value) ? 'holds half of a Unicode character.' : undefined;
  }
}

export const unknownField = (name: string, known: string[]): string =>
  `is not a known field.${didYouMean(name, known)}`;

function* fieldProblems({ fields, required }: ObjectShape, value: Record<string, unknown>, path: FieldPath): Problems {
  for (const [name, given] of Object.entries(value)) {
    const field = Object.hasOwn(fields, name) ? fields[name] : undefined;
    if (!field) yield [[...path, name], unknownField(name, Object.keys(fields))];
    else if (given !== undefined) yield* shapeProblems(field, given, [...path, name]);
  }
  for (const name of required) if (value[name] === undefined) yield [[...path, name], 'is missing.'];
}

function* shapeProblems(shape: Shape, value: unknown, path: FieldPath): Problems {
  const problem = valueProblem(shape, value);
  if (problem) {
    yield [path, problem];
  } else if (shape.kind === 'object') {
    yield* fieldProblems(shape, value as Record<string, unknown>, path);
  } else if (shape.kind === 'list') {
    for (const [index, item] of (value as unknown[]).entries()) yield* shapeProblems(shape.of, item, [...path, index]);
  } else if (shape.kind === 'map') {
    for (const [name, item] of Object.entries(value as object)) {
      const nameProblem = valueProblem({ kind: 'word' }, name);
      if (nameProblem) yield [path, `has a name that ${nameProblem}`];
      yield* shapeProblems(shape.of, item, [...path, name]);
    }
  }
}

/** The first thing that is wrong with a job. It trusts nothing about its type. */
export function findJobProblem(job: JobSpec): Problem | undefined {
  return shapeProblems(JOB, job, []).next().value ?? ruleProblems(job).next().value ?? undefined;
}

export function checkJob(job: JobSpec): void {
  const found = findJobProblem(job);
  if (found) throw invalid(`${printable(formatPath(found[0])) || 'A job'} ${found[1]}`);
}

/** Reads `rack:LIKE:r1.*`. The value may hold colons. */
export function parseConstraint(text: string): JobConstraint {
  const [field = '', operator = '', ...rest] = text.split(':');
  if (operator === '')
    throw invalid(`${quote(text)} is not a constraint. Write FIELD:OPERATOR[:VALUE], as in rack:LIKE:r1.*`);
  const value = rest.join(':');
  const constraint = {
    field: field.trim(),
    operator: operator.trim().toUpperCase(),
    ...(value && { value }),
  } as JobConstraint;
  const malformed = shapeProblems(CONSTRAINT, constraint, []).next().value;
  if (malformed) throw invalid(`In the constraint ${quote(text)}, the ${formatPath(malformed[0])} ${malformed[1]}`);
  const problem = constraintProblem(constraint);
  if (problem) throw invalid(`The constraint ${quote(text)} ${problem}`);
  return constraint;
}

/** `shop_web` for `/shop/web`, as in Marathon's own task ids: Mesos allows no slash there. */
export const jobIdOf = (name: string): string => name.split('/').filter(Boolean).join('_') || name;
