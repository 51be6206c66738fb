// The JSON Schema of a job file, made from the shapes that the checks follow.
import {
  CONSTRAINT,
  EXECUTOR,
  FETCH,
  flag,
  JOB,
  object,
  OPERATORS,
  PORT,
  whole,
  type Shape,
} from '../../src/job/shape.js';

type Schema = Record<string, unknown>;

const anyOf = (...schemas: Schema[]): Schema => ({ anyOf: schemas });
const listOf = (items: Schema): Schema => ({ type: 'array', items });
const matching = (pattern: string): Schema => ({ type: 'string', pattern });

const STRING = { type: 'string' };
/** A number or a flag counts as text, as it was typed. */
const TEXT = { type: ['string', 'number', 'boolean'] };
const PLACEHOLDER = matching('\\$\\{|\\{\\{');

function schemaOf(shape: Shape): Schema {
  switch (shape.kind) {
    case 'flag':
      return anyOf({ type: 'boolean' }, PLACEHOLDER);
    case 'choice':
      return anyOf({ enum: shape.of }, PLACEHOLDER);
    case 'number': {
      const number = { type: shape.whole ? 'integer' : 'number', minimum: shape.min, maximum: shape.max };
      return anyOf(number, matching(shape.unit ? '^[\\d.]+ *([A-Za-z][\\w. ]*)?$' : '^[\\d.]+$'), PLACEHOLDER);
    }
    case 'list':
      return listOf(schemaOf(shape.of));
    case 'map':
      return { type: 'object', additionalProperties: schemaOf(shape.of) };
    case 'object': {
      const properties = Object.fromEntries(
        Object.entries(shape.fields).map(([name, field]) => [name, schemaOf(field)]),
      );
      return { type: 'object', properties, required: shape.required, additionalProperties: false };
    }
    default:
      return TEXT;
  }
}

/** A file may leave out the field that tells an object's kind. */
const withDefaults = (shape: Shape | undefined): Schema => ({ ...(shape && schemaOf(shape)), required: [] });

/** Where a file has more ways to write a field than a job has to hold it. */
function fileForms(): Record<string, Schema | undefined> {
  const anyPort = whole(0, 65_535);
  const ports = listOf(
    anyOf(schemaOf(anyPort), schemaOf(object({ ...PORT.fields, port: anyPort, containerPort: anyPort }))),
  );
  const triple = { type: 'array', items: [STRING, { enum: OPERATORS }, TEXT], minItems: 2, maxItems: 3 };
  return {
    $schema: STRING,
    constraints: listOf(anyOf(triple, matching(':'), schemaOf(CONSTRAINT))),
    container: withDefaults(JOB.fields['container']),
    executor: anyOf(STRING, schemaOf(EXECUTOR)),
    fetch: listOf(anyOf(STRING, schemaOf(FETCH))),
    healthCheck: withDefaults(JOB.fields['healthCheck']),
    ports,
    portDefinitions: ports,
    requirePorts: schemaOf(flag),
    // It is for `run --stdin` alone.
    stdin: undefined,
  };
}

export function jobFileSchema(): Schema {
  const job = schemaOf(JOB);
  const reference = { $ref: '#/definitions/job' };
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'A job file of mesos-ts',
    ...anyOf(reference, listOf(reference)),
    definitions: {
      job: { ...job, properties: { ...(job['properties'] as Schema), ...fileForms() }, required: ['id'] },
    },
  };
}
