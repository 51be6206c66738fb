// One row in full, kept current. An agent, a job, a framework or an executor has its tasks underneath.
import { shortState } from '../../mesos/task-states.js';
import type { Detail, StateChange } from '../../rpc/queries.js';
import { codeOf, messageOf } from '../../util/errors.js';
import { viewNamed, VIEWS } from '../../views/index.js';
import { stateTone } from '../../views/tone.js';
import type { App } from '../app.js';
import { labelled, paragraph, quiet, span, strong, type Line, type Span } from '../draw/text.js';
import { exactName, type Subject } from '../views.js';
import { factsOf, when, type Fact } from './facts.js';
import { instanceFacts } from './instances.js';
import { Page } from './page.js';
import { UsageHistory } from './usage.js';

function historyFact({ time, state, reason, message }: StateChange): Fact {
  return [when(time) ?? '', [shortState(state), reason, message].filter(Boolean).join('  '), stateTone(state)];
}

const section = (title: string, lines: Line[]): Line[] => (lines.length > 0 ? [[], [strong(title)], ...lines] : []);

/** Indents JSON as text, since parsing it would round its nanoseconds. */
function indentJson(json: string): string[] {
  const lines = [''];
  let depth = 0;
  for (const [token] of json.matchAll(/"(?:[^"\\]+|\\.)*"|\{\}|\[\]|[{}[\],:]|[^\s"{}[\],:]+/g)) {
    if (token === '}' || token === ']') lines.push('  '.repeat(--depth));
    lines[lines.length - 1] += token === ':' ? ': ' : token;
    if (token === '{' || token === '[') depth++;
    if (token === '{' || token === '[' || token === ',') lines.push('  '.repeat(depth));
  }
  return lines;
}

export class DetailPage extends Page {
  declare subject: Subject;
  private detail: Detail | undefined;
  private loading = false;
  private loadAgain = false;
  private readonly usage = new UsageHistory();
  private json: { text: string; width: number; entries: { text: string; lines: Line[] }[] } | undefined;

  constructor(
    private readonly app: App,
    subject: Subject,
  ) {
    super('');
    this.subject = subject;
    const within = viewNamed(subject.view).taskFilter?.(subject.row);
    if (within) this.pane = app.newPane('tasks', { everyFramework: subject.view !== 'jobs' }, within);
    if (subject.view === 'offers' || subject.view === 'preemptions' || subject.view === 'agents')
      this.changesEveryMs = 1000;
    if (subject.view === 'tasks' && !subject.row.ended) this.sampleUsage(exactName(subject));
  }

  override refresh(): void {
    this.loadAgain = true;
    if (!this.loading) void this.load();
  }

  protected compose(width: number, now: number): Line[] {
    const { title, facts } = factsOf(this.subject, now);
    this.title = title;
    const top = this.factLines([...facts, ...this.usage.facts(width)], width);
    if (this.subject.view === 'jobs') {
      const instances = instanceFacts(
        this.detail?.instances ?? [],
        this.subject.row.instances,
        this.app.terminal.size.height - 8,
      );
      return [...top, ...section('Instances', this.factLines(instances, width))];
    }
    if (this.pane) return top;
    return [
      ...top,
      ...section('History', this.factLines(this.detail?.history.map(historyFact) ?? [], width)),
      ...section('JSON', this.jsonLines(width)),
    ];
  }

  private factLines(facts: Fact[], width: number): Line[] {
    const pairs = facts.flatMap(([label, value, tone]): [Span, Span][] =>
      value ? [[quiet(label), span(value, tone)]] : [],
    );
    return labelled(
      this.passing(pairs, ([label, value]) => `${label.text} ${value.text}`),
      width,
    );
  }

  private jsonLines(width: number): Line[] {
    const text = this.subject.view === 'events' ? JSON.stringify(this.subject.row) : this.detail?.json;
    if (text === undefined) return [];
    if (this.json?.text !== text || this.json.width !== width) {
      const entries = indentJson(text).map((line) => ({ text: line, lines: paragraph(line, width, 'quiet') }));
      this.json = { text, width, entries };
    }
    return this.passing(this.json.entries, (entry) => entry.text).flatMap((entry) => entry.lines);
  }

  private sampleUsage(task: string): void {
    const { app } = this;
    const { signal } = this.closing;
    const runs = (): boolean =>
      app.page === this && this.subject.view === 'tasks' && this.subject.row.state === 'TASK_RUNNING';
    const sample = () => (runs() ? app.host.daemon.query('usage', { task }, { signal }) : undefined);
    void this.usage.follow(sample, app.redraw, signal);
  }

  private async load(): Promise<void> {
    const { kind } = VIEWS[this.subject.view];
    if (!kind) return;
    this.loading = true;
    while (this.loadAgain) {
      this.loadAgain = false;
      try {
        const query = { name: exactName(this.subject), kind };
        this.detail = await this.app.host.daemon.query('inspect', query, { signal: this.closing.signal });
        this.subject = { view: this.subject.view, row: this.detail.row } as Subject;
        this.notes = [];
      } catch (error) {
        const why = codeOf(error) === 'not_found' ? 'no longer exists' : `may be out of date: ${messageOf(error)}`;
        this.notes = [span(` ${why}`, 'warning')];
      }
      this.app.redraw();
    }
    this.loading = false;
  }
}
