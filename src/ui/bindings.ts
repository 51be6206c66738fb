// The key table. It gives the handlers, the hints (in this order), the help and docs/keys.md.
import { VIEWS, type Rows, type ViewName } from '../views/index.js';
import { drain, loseOrRestore, scheduleMaintenance, setAgents, toggleAgents } from './actions/agents.js';
import { cancelJob, restartJob, retryJob, scaleJob } from './actions/jobs.js';
import { messageJob, messageTasks, reply } from './actions/messages.js';
import {
  back,
  copyIds,
  cycleGrouping,
  cycleSort,
  cycleView,
  move,
  openDetail,
  reverseSort,
  toggleQuery,
} from './actions/navigation.js';
import { acceptOffer, declineOffers, togglePause } from './actions/offers.js';
import { stay, vacate } from './actions/preemptions.js';
import { removeQuota, setQuota } from './actions/roles.js';
import { killTasks, openShell } from './actions/tasks.js';
import type { App } from './app.js';
import type { Binding } from './binding.js';
import { CommandLine } from './dialogs/command-line.js';
import { filterLine } from './dialogs/filter-line.js';
import { FILE_KEYS, FILE_PAGE_KEYS } from './logs/keys.js';
import { OVERVIEW_KEYS } from './overview-keys.js';
import { HelpPage } from './pages/help.js';
import { WhyPage } from './pages/why.js';
import type { Pane } from './pane.js';
import { FIRST_SCREEN, TABS } from './views.js';

type Handler = Pick<Binding, 'views' | 'when' | 'needs' | 'takesMarks' | 'run'>;

function onRows<View extends ViewName>(view: View, run: (app: App, rows: Rows[View][]) => void, marks = true): Handler {
  return {
    views: [view],
    needs: 'row',
    takesMarks: marks,
    run(app) {
      const marked = marks ? [...(app.pane?.marked.values() ?? [])] : [];
      const rows = marked.length > 0 ? marked : app.subject && [app.subject.row];
      if (rows) run(app, rows as Rows[View][]);
      else app.say(`There are no ${view} to act on.`, 'warning');
    },
  };
}

const onRow = <View extends ViewName>(view: View, run: (app: App, row: Rows[View]) => void): Handler =>
  onRows(view, (app, [row]) => row && run(app, row), false);

const onPane = (run: (pane: Pane, app: App) => void): Handler => ({
  when: (app) => app.pane !== undefined,
  run: (app) => app.pane && run(app.pane, app),
});

/** A binding's keys, label and help, and then the rest. */
function bind(keys: string, label: string, help: string, ...rest: [Handler, Partial<Binding>?]): Binding {
  return { keys: keys.split(' '), label, help, ...rest[0], ...rest[1] };
}

const unhinted = { hinted: () => false };

const mover = (keys: string, help: string, rows: (pageRows: number) => number): Binding =>
  bind(keys, 'move', help, { needs: 'list', run: (app) => move(app, rows) }, { effect: 'moves', ...unhinted });

const viewKeys = Object.fromEntries(
  TABS.map((view) => {
    const { digit, title } = VIEWS[view];
    return [view, bind(String(digit), view, `Show ${title.toLowerCase()}`, { run: (app) => app.show(view) }, unhinted)];
  }),
);

// prettier-ignore
export const BINDINGS: Record<string, Binding> = {
  ...FILE_PAGE_KEYS,

  accept: bind('a', 'accept', 'Run a command on the offer', onRow('offers', acceptOffer), { action: 'accept' }),
  decline: bind('d', 'decline', 'Decline the offer', onRows('offers', declineOffers), { action: 'decline', effect: 'changes' }),

  kill: bind('x', 'kill', 'Kill the task, after asking', onRows('tasks', killTasks), { action: 'kill' }),
  message: bind('m', 'message', 'Send the task a message', onRows('tasks', messageTasks), { action: 'message' }),
  ...FILE_KEYS,
  shell: bind('e', 'exec', "Open a shell in the task's container", onRow('tasks', openShell), { action: 'exec', effect: 'shell' }),

  reply: bind('m', 'reply', 'Send a message to this message\'s task', onRow('messages', reply), { action: 'message' }),

  scale: bind('n', 'scale', "Set the job's number of instances", onRow('jobs', scaleJob), { action: 'scale' }),
  retry: bind('r', 'retry', "Run the job's failed instances again, after asking", onRow('jobs', retryJob), { action: 'retry' }),
  restart: bind('R', 'restart', "Replace the service's tasks or start the job over, after asking", onRow('jobs', restartJob),
    { action: 'restart' }),
  cancel: bind('x', 'cancel', 'Cancel the job, after asking', onRow('jobs', cancelJob), { action: 'cancel' }),
  broadcast: bind('m', 'message', 'Send every task of the job a message', onRow('jobs', messageJob),
    { action: 'broadcast' }),

  vacate: bind('a', 'accept', 'Give the resources back, after asking',
    onRow('preemptions', vacate), { action: 'answerPreemption' }),
  stay: bind('d', 'decline', 'Decline to give the resources back',
    onRow('preemptions', stay), { action: 'answerPreemption', effect: 'changes' }),

  lose: bind('L', 'lose/restore', 'On the local cluster, cut the agent off, or bring it back',
    onRow('agents', loseOrRestore), { action: 'fault', effect: 'changes', when: (app) => app.isLocal }),
  drain: bind('D', 'drain', 'Drain the agent, after asking', onRows('agents', drain), { action: 'agent' }),
  activate: bind('O', 'off/on', 'Deactivate the agent, or reactivate it, after asking', onRows('agents', toggleAgents),
    { action: 'agent' }),
  maintenance: bind('M', 'maintenance', "Schedule the agent's maintenance, or cancel it, after asking",
    onRows('agents', scheduleMaintenance), { action: 'maintenance' }),
  gone: bind('X', 'mark gone', 'Mark the agent as gone for ever, after asking',
    onRows('agents', (app, agents) => setAgents(app, agents, 'gone')), { action: 'agent', ...unhinted }),

  setQuota: bind('n', 'quota', "Set the role's limits and guarantees, after asking", onRow('roles', setQuota), { action: 'setQuota' }),
  removeQuota: bind('x', 'remove quota', "Remove the role's quota, after asking", onRow('roles', removeQuota), { action: 'removeQuota' }),

  sumBy: bind('b', 'sum by', 'Sum the rows by agent, by framework, by job, or not at all', onPane(cycleGrouping), { views: ['top'] }),

  ...OVERVIEW_KEYS,

  detail: bind('enter', 'detail', 'Show the detail, with the tasks of an agent, a job or a framework',
    onPane((_, app) => openDetail(app)), { needs: 'row' }),
  why: bind('w', 'why', 'Say why the job, task, framework or agent is as it is, or else what needs attention',
    { when: (app) => !(app.page instanceof WhyPage), run: (app) => app.open(new WhyPage(app, app.subject)) }, { needs: 'list' }),
  pause: bind('p', 'pause/resume', 'Pause or resume the taking of offers', { run: togglePause },
    { action: 'suppress', effect: 'changes', hinted: (app) => app.view === 'offers' }),
  filter: bind('/', 'filter', 'Filter a list by words or fields, such as state:failed, or a page by its text',
    { run: (app) => (app.dialog = filterLine(app)) }),
  command: bind(':', 'command', 'Run any subcommand. Tab completes', { run: (app) => (app.dialog = new CommandLine(app)) }),
  next: bind('tab', 'next', 'Go to the next pane or view', { run: (app) => cycleView(app, 1) }),
  previous: bind('shift+tab', 'previous', 'Go to the previous pane or view', { run: (app) => cycleView(app, -1) }, unhinted),
  mark: bind('space', 'mark', 'Mark the row. Kill, message, decline, copy and agent actions take all marked rows',
    onPane((pane) => { pane.toggleMark(); pane.move(1); }), { needs: 'row' }),
  sort: bind('s', 'sort', 'Sort by the next column', onPane(cycleSort)),
  reverse: bind('S', 'reverse', 'Reverse the sorted column',
    onPane(reverseSort), unhinted),
  everyFramework: bind('A', 'all frameworks', 'Show the rows of every framework, or only ours',
    onPane((pane) => toggleQuery(pane, 'everyFramework')),
    { views: ['tasks', 'events', 'executors', 'offers'], when: (app) => !app.page }),
  ended: bind('h', 'hide ended', 'Hide or show what has ended', onPane((pane) => toggleQuery(pane, 'ended')),
    { views: ['tasks', 'preemptions'] }),
  foldOffers: bind('f', 'fold offers', 'Show every offer, or fold the routine ones',
    onPane((pane) => toggleQuery(pane, 'foldOffers')), { views: ['events'] }),
  copy: bind('c', 'copy id', 'Copy the id to the clipboard (OSC 52)', { needs: 'row', takesMarks: true, run: copyIds }),
  zoom: bind('z', 'zoom', 'Let one pane of the first screen fill it, or show all three',
    { when: (app) => !app.page && FIRST_SCREEN.includes(app.focus), run: (app) => app.navigate(() => (app.zoomed = !app.zoomed)) }),

  up: mover('up k', 'Move up', () => -1),
  down: mover('down j', 'Move down', () => 1),
  pageUp: mover('pgup ctrl+b', 'Move a page up', (rows) => -rows),
  pageDown: mover('pgdn ctrl+f', 'Move a page down', (rows) => rows),
  first: mover('g home', 'Go to the first row', () => -Infinity),
  last: mover('G end', 'Go to the last row. In the logs, follow again', () => Infinity),
  help: bind('?', 'help', 'Show the help',
    { run: (app) => (app.page instanceof HelpPage ? app.closePage() : app.open(new HelpPage(app, BINDINGS))) }, unhinted),
  back: bind('esc', 'back', 'Clear the marks or the filter, go back, or dismiss a notice', { run: back }, unhinted),
  quit: bind('q', 'quit', 'Leave. Tasks keep running', { run: (app) => app.quit() }, { effect: 'quits', ...unhinted }),
  ...viewKeys,
  top: bind('T', 'top', 'Show what tasks really use', { run: (app) => app.show('top') }, unhinted),
};
