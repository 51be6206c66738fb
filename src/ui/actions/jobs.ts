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

export function cancelJob(app: App, job: JobRow): void {
  attempt(app, 'cancel', { job: job.name }, { doing: `Cancelling ${job.name}…`, askFirst: true });
}
