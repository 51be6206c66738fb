import type { Time } from '../util/time.js';
import { above, numberColumn, stateColumn, timeColumn } from './columns.js';
import { stateTone, type Tone } from './tone.js';
import { YES_OR_NO, type View } from './view.js';

const JOB_STATES = ['waiting', 'running', 'rolling', 'crash_loop', 'finished', 'failed', 'cancelled'] as const;

export type JobState = (typeof JOB_STATES)[number];

const SERVICE_TONES: Partial<Record<JobState, Tone>> = { rolling: 'busy', crash_loop: 'bad' };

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
  /** Why its queued instances have not started, or its rollout does not go on. */
  waiting_for: string | null;
  /** Why the first instance that failed for good did, or why a service's rollout has stopped. */
  failure: string | null;
  submitted_at: Time;
  /** Instances whose task the master has lost sight of. They are not among the running. */
  unreachable: number;
  /** Whether its instances are started again when they end. */
  service: boolean;
  /** Instances whose task runs and passes its health check. With no check, a service's must have run for a few seconds. */
  healthy: number;
  /** How often a service's task has ended and had to be started again. */
  restarts: number;
}

export const jobs: View<JobRow> = {
  title: 'Jobs',
  digit: 6,
  summary: 'List jobs, and why they wait',
  examples: ['jobs --filter state:waiting'],
  belongsTo: 'framework',
  columns: [
    { key: 'name', text: (row) => row.name },
    { ...stateColumn, tone: ({ state }) => SERVICE_TONES[state] ?? stateTone(state) },
    numberColumn('instances', (row) => row.instances, 4),
    numberColumn('queued', (row) => row.queued),
    numberColumn('running', (row) => row.running),
    {
      ...numberColumn('unreachable', (row: JobRow) => row.unreachable, 1),
      text: (row) => above(0, row.unreachable),
      tone: () => 'bad',
      placeInPipe: 1,
    },
    {
      ...numberColumn('healthy', (row: JobRow) => row.healthy, 3),
      text: (row) => (row.service ? String(row.healthy) : ''),
      tone: (row) => (row.healthy < row.instances && !row.ended ? 'warning' : undefined),
      placeInPipe: 2,
    },
    {
      ...numberColumn('restarts', (row: JobRow) => row.restarts, 2),
      text: (row) => above(0, row.restarts),
      placeInPipe: 3,
    },
    numberColumn('finished', (row) => row.finished),
    { ...numberColumn('failed', (row: JobRow) => row.failed), tone: (row) => (row.failed > 0 ? 'bad' : undefined) },
    timeColumn('age', (row) => row.submitted_at, 'age', 3),
    { key: 'why', text: (row) => row.waiting_for ?? row.failure ?? '' },
  ],
  fields: { state: { choices: JOB_STATES }, ended: YES_OR_NO, service: YES_OR_NO },
  kind: 'job',
  completes: { job: ['name'], id: ['name'] },
  empty: { text: "No jobs. 'mesos-ts submit FILE' starts one.", ui: 'No jobs. Type {command}submit FILE to run one.' },
  taskFilter: (row) => `job:${row.name}`,
  idOf: (row) => row.name,
};
