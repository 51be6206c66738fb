import { messageOf } from '../../util/errors.js';
import type { TaskRow } from '../../views/tasks.js';
import type { App } from '../app.js';
import { withKeys } from '../binding.js';
import { quiet, span } from '../draw/text.js';
import { exactTask } from '../views.js';
import { StreamPage } from './stream.js';

const FIRST_LINES = 1000;

export class LogsPage extends StreamPage {
  private stderr = false;
  private reading = new AbortController();

  constructor(
    private readonly app: App,
    private readonly task: TaskRow,
  ) {
    super(`Logs of ${task.name}`);
    this.subject = { view: 'tasks', row: task };
    void this.read();
  }

  switchStream(): void {
    this.reading.abort();
    this.reading = new AbortController();
    this.stderr = !this.stderr;
    this.clear();
    void this.read();
  }

  override close(): void {
    super.close();
    this.reading.abort();
  }

  private async read(): Promise<void> {
    const { app, stderr } = this;
    const { signal } = this.reading;
    const [stream, other] = stderr ? ['stderr', 'stdout'] : ['stdout', 'stderr'];
    this.notes = [span(` ${stream}`), quiet(' · following')];
    this.placeholder = withKeys(app, `Nothing on ${stream} so far. Press {stream} for ${other}.`);
    const onText = (text: string): void => {
      if (!signal.aborted) this.append(text);
      app.redraw();
    };
    try {
      await app.host.followLogs(exactTask(this.task), { stderr, lines: FIRST_LINES, signal }, onText);
      if (!signal.aborted) this.notes = [span(` ${stream}`), quiet(' · the task has ended')];
    } catch (error) {
      if (signal.aborted) return;
      this.notes = [span(` ${stream}`), span(' · cannot be read', 'bad')];
      this.placeholder = '';
      app.say(messageOf(error), 'bad');
    }
    app.redraw();
  }
}
