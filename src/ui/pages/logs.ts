// The viewer, as the key table opens it.
import type { TaskRow } from '../../views/tasks.js';
import type { App } from '../app.js';
import { LogsPage as Viewer } from '../logs/page.js';
import { outputOf } from '../logs/source.js';

export class LogsPage extends Viewer {
  constructor(app: App, row: TaskRow) {
    super(app, outputOf({ view: 'tasks', row }));
  }

  switchStream(): void {
    this.change(({ streams }) => ({ streams: streams[0] === 'stdout' ? ['stderr'] : ['stdout'] }));
  }
}
