// What the parts of `why` have in common.
import type { TaskRecord } from '../../../cluster/task-record.js';
import { formatDuration } from '../../../mesos/durations.js';
import type { Explanation } from '../../../views/reasons.js';
import { stderrTail } from '../queries/stderr-tail.js';
import type { ApiRequest } from '../request.js';

export type Answer = Pick<Explanation, 'summary'> & Partial<Omit<Explanation, 'subject' | 'subject_kind'>>;

export interface WhyRequest extends ApiRequest {
  /** It must not wait for the master. */
  quick: boolean;
}

const STDERR_LINES = 10;

export const since = (at: number): string => formatDuration(Math.max(1000, Date.now() - at));

export const ago = (at: number | undefined): string => (at === undefined ? '' : ` ${since(at)} ago`);

export const withoutStop = (sentence: string): string => sentence.trim().replace(/\.$/, '');

/** Tasks that have ended write no more, so a page that stays open asks their agent once. */
const lastWords = new WeakMap<TaskRecord, string[]>();

export async function stderrOf(
  request: ApiRequest,
  task: TaskRecord,
  executorLines = false,
): Promise<Pick<Answer, 'stderr' | 'missing'>> {
  const known = lastWords.get(task);
  const tail = known ? { lines: known } : await stderrTail(request, task, { lines: STDERR_LINES, executorLines });
  if ('missing' in tail) return { missing: [tail.missing] };
  if (task.ended) lastWords.set(task, tail.lines);
  return tail.lines.length > 0 ? { stderr: { task: task.name, lines: tail.lines } } : {};
}
