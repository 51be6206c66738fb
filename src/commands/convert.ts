import type { Command } from 'commander';
import { jobFileAsJson, jobFileAsYaml } from '../job/write-job-file.js';
import type { Cli } from './core/cli.js';
import { addJobFileOptions, openJobFile, type JobFileOptions } from './core/job-files.js';
import { examples } from './core/options.js';

export function register(program: Command, cli: Cli): void {
  const command = program
    .command('convert')
    .description(
      'Print a file for Marathon, Metronome, Chronos or Compose as a job file of mesos-ts, with comments for what is left out. It needs no cluster.',
    )
    .argument('<file>', 'JSON or YAML; - is standard input');
  addJobFileOptions(command)
    .addHelpText(
      'after',
      examples('convert marathon-app.json --service > web.yaml', 'convert compose.yml --set TAG=1.4'),
    )
    .action((path: string, options: JobFileOptions) => {
      const file = openJobFile(cli, path, options);
      return cli.write(cli.options.json ? jobFileAsJson(file) : jobFileAsYaml(file));
    });
}
