// The top of the screen: where we are, the tabs, and news that must not be missed.
import { shortId } from '../../mesos/ids.js';
import { formatSummary } from '../../mesos/resource-summary.js';
import { isFinalState, shortState } from '../../mesos/task-states.js';
import type { Status } from '../../rpc/queries.js';
import { count, listSome } from '../../util/text.js';
import { clock } from '../../util/time.js';
import { lossSubject, type LossRow } from '../../views/losses.js';
import { stateTone } from '../../views/tone.js';
import type { App } from '../app.js';
import { keyOf } from '../binding.js';
import { OverviewPage } from '../pages/overview.js';
import type { ScreenRow } from './painter.js';
import { Banner, Bar } from './parts.js';
import { tabs } from './tabs.js';
import { cut, lineWidth, quiet, ROOMY, span, strong, wrap, type Line, type Span } from './text.js';

const MOST_LOSSES = 2;

function connection({ cluster: { status, detached }, readOnly }: App): Span {
  if (detached) return span('○ no daemon', 'bad');
  if (!status) return span('○ connecting', 'busy');
  if (readOnly || status.subscription === 'idle') {
    if (status.cluster === 'stale' || status.error) return span('○ disconnected', 'bad');
    return status.cluster === 'loading' ? span('○ connecting', 'busy') : span('● watching', 'good');
  }
  if (status.subscription === 'connected') return span('● connected', 'good');
  return span(`○ ${status.subscription}`, status.subscription === 'connecting' ? 'busy' : 'bad');
}

/** Most important first: a narrow screen drops from the end. */
function counts(status: Status, readOnly: boolean): Span[] {
  const live = Object.entries(status.tasks).filter(([state, n]) => n > 0 && !isFinalState(state));
  const scalars = Object.entries(status.available).filter(([, amount]) => typeof amount === 'number');
  return [
    readOnly && strong('read-only', 'warning'),
    status.paused && strong('paused', 'warning'),
    status.agents_lost > 0 && strong(`${count(status.agents_lost, 'agent')} lost`, 'bad'),
    !readOnly && span(`${count(status.offers, 'offer')} held`),
    ...live.map(([state, n]) => span(`${n} ${shortState(state)}`, stateTone(state))),
    status.queued > 0 && span(`${status.queued} queued`, 'busy'),
    span(count(status.agents, 'agent')),
    !readOnly && status.offers > 0 && quiet(`on offer: ${formatSummary(Object.fromEntries(scalars))}`),
  ].filter((part) => part !== false);
}

function summary(app: App, width: number): ScreenRow {
  const { cluster, framework } = app.host.daemon.target;
  const { status } = app.cluster;
  const { context } = app.host;
  const roomy = width >= ROOMY;
  const why = app.host.defaulted && roomy ? ' (built in: no master was given)' : ' (built in)';
  const leader = roomy && status?.leader && !status.leader.includes(cluster) ? ` at ${status.leader}` : '';
  const left: Line = [
    ...(context ? [{ ...strong(` ${cut(context.name, Math.floor(width / 3))} `, 'context'), inverse: true }] : []),
    ...(roomy && !context ? [strong(' mesos-ts ', 'accent')] : []),
    ...(roomy ? [quiet(' master')] : []),
    strong(` ${cluster}`),
    quiet(app.isLocal ? why : leader),
    quiet('  framework '),
    span(framework),
  ];
  let right: Line = [span('  '), connection(app), span(' ')];
  for (const [index, part] of (status ? counts(status, app.readOnly) : []).entries()) {
    const longer = [...right.slice(0, -1), quiet(' · '), part, span(' ')];
    const kept = index === 0 ? left.slice(0, context ? 1 : 0) : left;
    if (lineWidth(kept) + lineWidth(longer) > width) break;
    right = longer;
  }
  return <Bar left={left} right={right} />;
}

export const header = (app: App, width: number): ScreenRow[] => [summary(app, width), tabs(app, width)];

function lossBanner(loss: LossRow, hint: string): ScreenRow {
  const who = lossSubject(loss);
  if (loss.state === 'back') {
    const text = ` ${who} returned${loss.returned_at ? ` at ${clock(loss.returned_at)}` : ''}`;
    return <Banner shade="good" left={[strong('AGENT BACK'), span(text)]} right={[span(hint)]} />;
  }
  const when = loss.lost_at ? `since ${clock(loss.lost_at)}` : 'since an unknown time';
  const names = loss.tasks.map((task) => task.name);
  const took = loss.task_count === 0 ? 'no tasks' : `${count(loss.task_count, 'task')}: ${listSome(names, 6)}`;
  const left = [strong('AGENT LOST'), span(` ${who} ${loss.state} ${when}, with ${took}`)];
  return <Banner shade="bad" left={left} right={[span(hint)]} />;
}

function trouble({ cluster: { status, detached } }: App): { label: string; text: string } | undefined {
  const since = detached?.since ?? status?.stale_since;
  const why = detached?.why ?? status?.error;
  if (since) return { label: `STALE since ${clock(since)}`, text: why ?? 'Reconnecting…' };
  if (why) return { label: 'NOT CONNECTED', text: why };
  return status?.warning ? { label: 'NOTE', text: status.warning } : undefined;
}

export function banners(app: App, width: number): ScreenRow[] {
  const rows: ScreenRow[] = [];
  const problem = trouble(app);
  if (problem) {
    const lines = wrap(`${problem.label}  ${problem.text}`, width - 3).slice(0, 3);
    rows.push(...lines.map((text) => <Banner shade="warning" left={[span(text)]} right={[]} />));
  }

  const { status } = app.cluster;
  // The overview shows every loss already.
  const news = app.page instanceof OverviewPage ? [] : app.cluster.news;
  news.slice(0, MOST_LOSSES).forEach((loss, index) => {
    const more = index === MOST_LOSSES - 1 && news.length > MOST_LOSSES ? `${news.length - MOST_LOSSES} more · ` : '';
    rows.push(
      lossBanner(loss, `${more}press ${keyOf(app, 'losses')}${width > 90 ? ` · ${keyOf(app, 'back')} hides` : ''}`),
    );
  });

  const open = status?.preemptions.filter((preemption) => !preemption.done && !preemption.answer) ?? [];
  const [first] = open;
  if (first && app.view !== 'preemptions') {
    const verb = first.kind === 'strict' ? 'is stopping' : 'asks us to stop';
    const text = ` The cluster ${verb} ${listSome(first.task_names, 3) || 'our tasks'} on ${first.hostname ?? shortId(first.agent_id)}`;
    const hint = `${open.length > 1 ? `${open.length - 1} more · ` : ''}press ${keyOf(app, 'preemptions')}`;
    rows.push(<Banner shade="warning" left={[strong('PREEMPTION'), span(text)]} right={[span(hint)]} />);
  }
  return rows;
}
