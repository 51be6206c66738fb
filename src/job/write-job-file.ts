// Writes jobs as a file of our own, which reads back as the same jobs.
import { Document, Scalar, visit } from 'yaml';
import { invalid } from '../util/errors.js';
import type { JobFile } from './job-file.js';
import { expectsPort } from './ports.js';
import { JOB } from './shape.js';
import type { JobSpec } from './spec.js';
import { hasTooManyTokens } from './syntax/yaml-tree.js';

/** Text that could be taken for a placeholder, a merge key or a pasted slip, or that a terminal would act on. */
const NEEDS_ESCAPES = /\{\{|^<<$|[\p{Cf}\p{Zl}\p{Zp}\u00a0\x7f-\x9f]/u;

/** Within double quotes, where both JSON and YAML take `\u` escapes. */
const escaped = (text: string): string =>
  text.replaceAll(/\{(?=\{)|[\p{Cf}\p{Zl}\p{Zp}\u00a0\x7f-\x9f]/gu, (found) =>
    found
      .split('')
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
      .join(''),
  );

function fieldsOf(job: JobSpec, dataFiles: JobFile['dataFiles']): object {
  const { ports, constraints, executor } = job;
  const fields: Record<string, unknown> = {
    ...job,
    ports: ports ?? (expectsPort(job) ? [] : undefined),
    requirePorts: ports?.some(({ port }) => port) || undefined,
    constraints: constraints?.map(({ field, operator, value }) => [
      field,
      operator,
      ...(value === undefined ? [] : [value]),
    ]),
    executor: executor && { ...executor, data: dataFiles.get(executor.data ?? '') },
  };
  const order = Object.keys(JOB.fields).flatMap((name) => (name === 'ports' ? [name, 'requirePorts'] : name));
  return Object.fromEntries(order.map((name) => [name, fields[name]]));
}

function contentOf({ jobs, dataFiles }: JobFile): object {
  const written = jobs.map((job) => fieldsOf(job, dataFiles));
  return written.length === 1 ? (written[0] as object) : written;
}

export const jobFileAsJson = (file: JobFile): string => `${escaped(JSON.stringify(contentOf(file), undefined, 2))}\n`;

/** The file's warnings come first, as comments. */
export function jobFileAsYaml(file: JobFile): string {
  const document = new Document(contentOf(file), { aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_key, node) {
      if (typeof node.value === 'string' && NEEDS_ESCAPES.test(node.value)) node.type = Scalar.QUOTE_DOUBLE;
    },
    Seq(key, node) {
      // A constraint is the only list in a list.
      node.flow = typeof key === 'number';
    },
  });
  const text = document.toString({ lineWidth: 0, doubleQuotedAsJSON: true, flowCollectionPadding: false });
  if (hasTooManyTokens(text)) throw invalid('As YAML, the file would be too long to submit. Add --json.');
  return file.warnings.map((warning) => `# ${warning}\n`).join('') + escaped(text);
}
