// What `why` says of a row, kept current.
import { exactTaskName } from '../../mesos/ids.js';
import type { WhyQuery } from '../../rpc/why.js';
import { sleep } from '../../util/async.js';
import { messageOf } from '../../util/errors.js';
import { explanationLines, type ExplanationLine } from '../../views/explanation-lines.js';
import { SUBJECT_KINDS, type Explanation } from '../../views/reasons.js';
import { VIEWS } from '../../views/index.js';
import type { App } from '../app.js';
import { quiet, span, strong, widthOf, wrap, type Line } from '../draw/text.js';
import { exactName, type Subject } from '../views.js';
import { Page } from './page.js';

const ASK_EVERY_MS = 2000;
/** An answer is followed by a rest this many times as long as it took. */
const REST_FACTOR = 10;

function draw({ lead, text, tone }: ExplanationLine, width: number): Line[] {
  const indent = widthOf(lead);
  // Beside a long lead there would be room for a word a line.
  if (indent > width / 2) return draw({ lead: '    ', text: `${lead.trimStart()}${text}`, tone }, width);
  return wrap(text, width - indent).map((part, at) => [
    span(at === 0 ? lead : ' '.repeat(indent)),
    tone === 'heading' ? strong(part) : span(part, tone),
  ]);
}

export const drawExplanation = (explanation: Explanation, width: number): Line[] =>
  explanationLines(explanation).flatMap((line) => draw(line, width));

/** A row that `why` cannot take stands for its agent, and without one for the whole cluster. */
function queryFor(subject: Subject | undefined): WhyQuery {
  if (!subject) return {};
  const kind = SUBJECT_KINDS.find((each) => each === VIEWS[subject.view].kind);
  if (kind) return { name: exactName(subject), kind };
  const { row } = subject;
  if ('type' in row && row.type === 'task_update')
    return { name: exactTaskName(row.framework_id, row.id), kind: 'task' };
  return 'agent_id' in row && row.agent_id ? { name: row.agent_id, kind: 'agent' } : {};
}

export class WhyPage extends Page {
  private answer: Explanation | undefined;

  constructor(
    private readonly app: App,
    subject: Subject | undefined,
  ) {
    super('Why');
    this.subject = subject;
    void this.follow(queryFor(subject));
  }

  protected compose(width: number): Line[] {
    if (!this.answer) return this.notes.length > 0 ? [] : [[quiet('Asking…')]];
    const lines = this.passing(explanationLines(this.answer), ({ lead, text }) => lead + text);
    return lines.flatMap((line) => draw(line, width));
  }

  private async follow(query: WhyQuery): Promise<void> {
    const { signal } = this.closing;
    while (!signal.aborted) {
      const started = Date.now();
      if (!this.answer || this.app.page === this) await this.ask({ ...query, quick: this.answer !== undefined });
      await sleep(Math.max(ASK_EVERY_MS, (Date.now() - started) * REST_FACTOR), signal).catch(() => {});
    }
  }

  private async ask(query: WhyQuery): Promise<void> {
    try {
      this.answer = await this.app.host.daemon.query('why', query, { signal: this.closing.signal });
      this.title = this.answer.subject === null ? 'What needs attention' : `Why ${this.answer.subject}`;
      this.notes = [];
    } catch (error) {
      this.notes = [span(` ${this.answer ? 'may be out of date: ' : ''}${messageOf(error)}`, 'warning')];
    }
    this.app.redraw();
  }
}
