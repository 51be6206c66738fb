// What the commands that read a job file share.
import type { Command } from 'commander';
import { readJobFile, type JobFileOptions } from '../../job/job-file.js';
import type { JobSpec } from '../../job/spec.js';
import type { Cli } from './cli.js';

export type { JobFileOptions };

export function addJobFileOptions(command: Command): Command {
  return command.option('--service', "keep the file's jobs up, as if each had restart: always");
}

/** Prints the file's warnings. The file `-` is standard input. */
export function readJobs(cli: Cli, file: string, options: JobFileOptions): JobSpec[] {
  if (file === '-') cli.willBlockOnStdin();
  const { jobs, warnings } = readJobFile(file, options);
  for (const warning of warnings) cli.warn(warning);
  return jobs;
}
