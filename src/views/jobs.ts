import type { Time } from '../util/time.js';
import { above, numberColumn, stateColumn, timeColumn } from './columns.js';
import { YES_OR_NO, type View } from './view.js';

const JOB_STATES = ['waiting', 'running', 'finished', 'failed', 'cancelled'] as const;

export type JobState = (typeof JOB_STATES)[number];

export interface JobRow {
  name: string;
  state: JobState;
  /** Whether it is over, and so are all of its tasks. */
  ended: boolean;
  instances: number;
  queued: number;
  running: number;
  finished: number;
  failed: number;
  /** Why its queued instances have not started. */
  waiting_for: string | null;
  /** Why the first instance that failed for good did. */
  failure: string | null;
  submitted_at: Time;
  /** Instances whose task the master has lost sight of. They are not among the running. */
  unreachable: number;
}

export const jobs: View<JobRow> = {
  title: 'Jobs',
  digit: 6,
  summary: 'List jobs, and why they wait',
  examples: ['jobs --filter state:waiting'],
  belongsTo: 'framework',
  columns: [
    { key: 'name', text: (row) => row.name },
    stateColumn,
    numberColumn('instances', (row) => row.instances, 4),
    numberColumn('queued', (row) => row.queued),
    numberColumn('running', (row) => row.running),
    {
      ...numberColumn('unreachable', (row: JobRow) => row.unreachable, 1),
      text: (row) => above(0, row.unreachable),
      tone: () => 'bad',
      placeInPipe: 1,
    },
    numberColumn('finished', (row) => row.finished),
    { ...numberColumn('failed', (row: JobRow) => row.failed), tone: (row) => (row.failed > 0 ? 'bad' : undefined) },
    timeColumn('age', (row) => row.submitted_at, 'age', 3),
    { key: 'why', text: (row) => row.waiting_for ?? row.failure ?? '' },
  ],
  fields: { state: { choices: JOB_STATES }, ended: YES_OR_NO },
  kind: 'job',
  completes: { job: ['name'], id: ['name'] },
  empty: { text: "No jobs. 'mesos-ts submit FILE' starts one.", ui: 'No jobs. Type {command}submit FILE to run one.' },
  taskFilter: (row) => `job:${row.name}`,
  idOf: (row) => row.name,
};
