// The bottom of the screen: the dialog or the last action's result, and the hints.
import type { App, Notice } from '../app.js';
import type { Hint } from '../dialogs/dialog.js';
import { hintsFor } from '../keymap.js';
import type { ScreenRow } from './painter.js';
import { Bar, Frame, FRAME_INSET, TextLine } from './parts.js';
import { bar, lineWidth, quiet, span, strong, wrap, type Line } from './text.js';

const MOST_NOTICE_LINES = 4;

/** They tell the results apart without colour. */
const SIGNS: Record<string, string> = { good: '✓', bad: '✗', warning: '!', busy: '…' };

const hintLine = (hints: Hint[]): Line => hints.flatMap(([key, label]) => [strong(` ${key}`), quiet(` ${label} `)]);

function hints(app: App, width: number): ScreenRow {
  const { main, last } = app.dialog ? { main: app.dialog.hints, last: [] } : hintsFor(app);
  const right = hintLine(last);
  let room = width - lineWidth(right);
  const fitting = main.map((hint) => hintLine([hint])).filter((line) => (room -= lineWidth(line)) >= 0);
  return <Bar left={fitting.flat()} right={right} />;
}

function notice({ message, tone, done = 0, total }: Omit<Notice, 'at'>, width: number): ScreenRow[] {
  const progress = total ? `${bar(done / total, 20)} ${Math.floor((done / total) * 100)}% ` : '';
  return wrap(progress + message, width - 4)
    .slice(0, MOST_NOTICE_LINES)
    .map((text, index) => (
      <TextLine
        line={[
          strong(` ${(index === 0 && SIGNS[tone ?? '']) || ' '} `, tone),
          span(text, tone === 'bad' ? tone : undefined),
        ]}
      />
    ));
}

/** At least two rows. Any more cover the bottom of the panes. */
export function footer(app: App, width: number, height: number): ScreenRow[] {
  const { dialog } = app;
  const objection = app.objection ? notice({ message: app.objection, tone: 'warning' }, width) : [];
  const last = [...objection, hints(app, width)];
  if (!dialog) {
    const rows = [...(app.notice ? notice(app.notice, width) : []), ...last];
    return rows.length > 1 ? rows : [<TextLine line={[]} />, ...rows];
  }
  const { title, shade = 'context' } = dialog;
  if (title === undefined) {
    return [...dialog.lines(width - 1, height - last.length).map((line) => <TextLine line={line} />), ...last];
  }
  return [
    <Frame shade={shade} title={span(title).text} />,
    ...dialog.lines(width - FRAME_INSET, height - 2 - last.length).map((line) => <Frame shade={shade} line={line} />),
    <Frame shade={shade} end />,
    ...last,
  ];
}
