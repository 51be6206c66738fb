// An explanation as lines of text, for the command and the UI alike.
import { count } from '../util/text.js';
import type { Explanation, Reason } from './reasons.js';
import type { Tone } from './tone.js';

export interface ExplanationLine {
  /** It stands before the text, and the text wraps under itself. */
  lead: string;
  text: string;
  tone?: Tone | 'heading';
}

type Row = [agents: number, claim: string, detail: string];

const INDENT = '  ';
/** A longer claim, such as one that cites a constraint, does not push the other rows' details away. */
const WIDEST_CLAIM = 24;

function tableLines(rows: Row[]): ExplanationLine[] {
  const digits = Math.max(...rows.map(([agents]) => String(agents).length));
  const width = Math.max(0, ...rows.map(([, claim, detail]) => (detail ? Math.min(claim.length, WIDEST_CLAIM) : 0)));
  return rows.map(([agents, claim, detail]) => {
    const lead = `${INDENT}${INDENT}${String(agents).padStart(digits)}  `;
    return detail ? { lead: `${lead}${claim.padEnd(width)}  `, text: detail } : { lead, text: claim };
  });
}

const sentence = ({ message }: Reason): ExplanationLine => ({ lead: INDENT, text: message });

function reasonLines({ reasons, agents }: Explanation): ExplanationLine[] {
  if (!agents || reasons.length === 0) return reasons.map(sentence);
  const firstRow = reasons.findIndex(({ cells }) => cells);
  const before = firstRow < 0 ? reasons : reasons.slice(0, firstRow);
  const rows = reasons.flatMap((reason): Row[] => (reason.cells ? [[reason.agents ?? 0, ...reason.cells]] : []));
  if (agents.fitting > 0) rows.push([agents.fitting, 'would fit', '']);
  const heading = `${before.at(-1)?.kind === 'quota' ? 'Without that limit, of' : 'Of'} ${count(agents.total, 'agent')}:`;
  return [
    ...before.map(sentence),
    ...(rows.length > 0 ? [{ lead: INDENT, text: heading }, ...tableLines(rows)] : []),
    ...reasons.slice(before.length).flatMap((reason) => (reason.cells ? [] : sentence(reason))),
  ];
}

export function explanationLines(explanation: Explanation): ExplanationLine[] {
  const { summary, stderr, missing, remedies } = explanation;
  const output: ExplanationLine[] = stderr
    ? [
        { lead: INDENT, text: `The end of ${stderr.task}'s stderr:` },
        ...stderr.lines.map((text) => ({ lead: `${INDENT}${INDENT}`, text, tone: 'quiet' as const })),
      ]
    : [];
  return [
    { lead: '', text: summary, tone: 'heading' },
    ...reasonLines(explanation),
    ...output,
    ...missing.map((text) => ({ lead: INDENT, text, tone: 'warning' as const })),
    ...remedies.map((text, at) => ({
      lead: `${INDENT}${at === 0 ? 'To go on:' : '      or:'} `,
      text,
      tone: 'busy' as const,
    })),
  ];
}
