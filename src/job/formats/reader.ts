// What the readers of the several formats share.
import { flag, identifier, list, object, text, word } from '../shape.js';
import type { JobContainer, JobFetch, JobSpec } from '../spec.js';
import { present, type Field } from '../syntax/field.js';

/** What a job takes from the file around it, and from the command. */
export interface Surroundings {
  /** Where relative paths start. */
  folder: string;
  service: boolean;
  /** The path of the Marathon group that it lies in. */
  group: string;
  /** The `dependencies` of the groups around it, each with the path that it is relative to. */
  dependencies: { field: Field; base: string }[];
  /** What a Compose file takes from outside. */
  variables: ReadonlyMap<string, string>;
}

/** Gives nothing for a job that its own scheduler would not start. */
export type Reader = (field: Field, around: Surroundings) => JobSpec | undefined;

export const ONLY_FOR_SERVICES = ' without --service';

export const NO_SCHEDULE =
  "is not acted on, so the job runs once, now. To repeat it, run 'mesos-ts submit --replace' from cron or a systemd timer.";

/** For a scheduler that tries again without end. */
export const ENDLESS_RETRIES = 1e9;

const PARAMETERS = list(object({ key: word, value: text }, 'key', 'value'));

export const DOCKER_FIELDS = { image: identifier, forcePullImage: flag, privileged: flag, parameters: PARAMETERS };

/** Other schedulers hand arguments to the image's entrypoint, if there is an image. */
export const argumentsFor = (
  container: Pick<JobContainer, 'image'> | undefined,
  words: string[] | undefined,
): Pick<JobSpec, 'args' | 'entrypointArgs'> =>
  container?.image === undefined ? { args: words } : { entrypointArgs: words };

/** A file to fetch, in Mesos's own words. */
export function readFetch(field: Field, uriField: string): JobFetch {
  const names = ['output_file', 'outputfile', 'destPath'];
  const options = field.fields<object>(
    { executable: flag, extract: flag, cache: flag },
    { apart: [uriField, ...names] },
  );
  return field.made(
    present({ uri: field.need(uriField).read(word), ...options, destPath: field.either(...names)?.read(word) }),
  );
}
