// What a run of the benchmark measures, and at which size.
import { spawnSync } from 'node:child_process';
import { basename, join, resolve } from 'node:path';
import type { Line, Other } from './figures.js';

/** A clone of mesos-ts that has been built. */
export interface Build {
  folder: string;
  /** The start of a command line. */
  command: string[];
}

export interface Size {
  agents: number;
  tasks: number;
}

export interface Plan extends Size {
  rows: string[];
  /** For the row of that name. */
  views: string[];
  build: Build;
  against: Build | undefined;
  /** The folder for CPU profiles, if they are wanted. */
  profiles: string | undefined;
  scale: number;
  runs: number;
  /** An amount that is `full` at the full size. */
  scaled: (full: number, least?: number) => number;
  /** A time or a number of samples, which is `tiny` only in a run that is too small to measure anything. */
  lasting: (full: number, tiny: number) => number;
  /** The rate of updates while keys are pressed. */
  perSecond: number;
}

export type Row = (plan: Plan) => Promise<Line[]>;

export const THIS_CLONE = join(import.meta.dirname, '..');

/** The side of a comparison that the build of --against gives. `how` follows its name. */
export const otherBuild = ({ against }: Plan, how: string, samples: number[]): Other => [
  against ? `${commitOf(against)}${how}` : 'another build',
  samples,
  '--against',
];

/** Outside a repository, it is the folder's name. */
export const commitOf = ({ folder }: Build): string =>
  spawnSync('git', ['describe', '--always', '--dirty'], { cwd: folder, encoding: 'utf8' }).stdout?.trim() ||
  basename(folder);

export const buildIn = (folder: string): Build => ({
  folder: resolve(folder),
  command: [process.execPath, resolve(folder, 'bin/mesos-ts.js')],
});

export const tenthOf = (plan: Plan): Plan => ({
  ...plan,
  agents: Math.ceil(plan.agents / 10),
  tasks: Math.floor(plan.tasks / 10),
  profiles: undefined,
});

/** For a measurement that needs a new cluster and daemon each time. */
export const fewerRuns = ({ runs }: Plan): number => Math.ceil((runs * 2) / 3);

/** For work that several rows need: it is done for the first that asks. */
export function shared<T>(work: (plan: Plan) => Promise<T>): (plan: Plan) => Promise<T> {
  let result: Promise<T> | undefined;
  return (plan) => (result ??= work(plan));
}
