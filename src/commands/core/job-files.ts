// What the commands that read a job file share.
import { Option, type Command } from 'commander';
import { FORMATS } from '../../job/formats/names.js';
import { readJobFile, type JobFile, type JobFileOptions } from '../../job/job-file.js';
import type { Cli } from './cli.js';
import { collectWith } from './options.js';
import { parsePair } from './task-options.js';

export type { JobFileOptions };

export function addJobFileOptions(command: Command): Command {
  return command
    .option('--service', "keep the file's jobs up, as if each had restart: always")
    .addOption(new Option('--format <name>', "the file's format (default: told by its fields)").choices(FORMATS))
    .option('--set <NAME=VALUE>', 'fill ${NAME} and {{ NAME }} in the file (repeatable)', collectWith(parsePair));
}

/** Prints the file's warnings. The file `-` is standard input. */
export function openJobFile(cli: Cli, path: string, options: JobFileOptions): JobFile {
  if (path === '-') cli.willBlockOnStdin();
  const file = readJobFile(path, options);
  for (const warning of file.warnings) cli.warn(warning);
  if (file.notice) cli.inform(file.notice);
  return file;
}
