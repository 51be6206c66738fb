import type { JobRow } from '../../views/jobs.js';
import type { App } from '../app.js';
import { Form, parseCount, parseEntry } from '../dialogs/form.js';
import { attempt, perform } from './perform.js';

export function scaleJob(app: App, job: JobRow): void {
  app.dialog = new Form(app, {
    id: `scale ${job.name}`,
    title: `Scale ${job.name}`,
    verb: 'scale',
    entries: { instances: { label: 'Instances', help: `it has ${job.instances} now` } },
    submit(values) {
      const instances = parseEntry('Instances', values.instances, parseCount);
      return perform(app, 'scale', { job: job.name, instances }, { doing: `Scaling ${job.name}…` });
    },
  });
}

export function retryJob(app: App, job: JobRow): void {
  if (job.failed === 0 && !job.service && job.state !== 'cancelled')
    return app.say(`${job.name} has no failed instance to retry.`, 'warning');
  attempt(app, 'retry', { job: job.name }, { doing: `Retrying ${job.name}…`, askFirst: true });
}

export function restartJob(app: App, job: JobRow): void {
  attempt(app, 'restart', { job: job.name }, { doing: `Restarting ${job.name}…`, askFirst: true });
}

export function cancelJob(app: App, job: JobRow): void {
  attempt(app, 'cancel', { job: job.name }, { doing: `Cancelling ${job.name}…`, askFirst: true });
}
