// The keys of the log viewer and the sandbox browser, and those that open them.
import type { App } from '../app.js';
import type { Binding } from '../binding.js';
import { FilesPage } from '../files/page.js';
import { goToForm, saveForm } from './forms.js';
import { LogsPage } from './page.js';
import { outputOf, type Source } from './source.js';

type Rest = Partial<Binding>;
const unhinted = { hinted: () => false };

/** Makes the bindings that work while a page of that class is on top. */
function keysOf<Shown>(group: string, Kind: new (...args: never[]) => Shown) {
  return (
    keys: string,
    label: string,
    help: string,
    run: (page: Shown, app: App) => void,
    rest: Rest = {},
  ): Binding => ({
    keys: keys.split(' '),
    label,
    help,
    group,
    run: (app) => app.page instanceof Kind && run(app.page, app),
    ...rest,
    when: (app) => app.page instanceof Kind && (rest.when?.(app) ?? true),
  });
}

const inLogs = keysOf('In a log', LogsPage);
const inFiles = keysOf('In a sandbox', FilesPage);

const sourceIn = ({ page }: App): Source | undefined => (page instanceof LogsPage ? page.source : undefined);
const ofTasks: Rest = { views: ['tasks', 'jobs'], when: (app) => sourceIn(app)?.kind === 'output' };
const whileSearching: Rest = { hinted: (app) => Boolean(app.page?.filter) };

function openLogs(app: App): void {
  const { subject } = app;
  if (subject?.view === 'agents') app.open(new LogsPage(app, { kind: 'agent', agent: subject.row }));
  else if (subject?.view === 'tasks' || subject?.view === 'jobs') app.open(new LogsPage(app, outputOf(subject)));
}

function openSandbox(app: App): void {
  if (app.subject?.view === 'tasks') app.open(new FilesPage(app, app.subject.row));
}

/** These go first in the table, because an open page takes letters that mean something else on its row. */
// prettier-ignore
export const FILE_PAGE_KEYS: Record<string, Binding> = {
  nextMatch: inLogs('n', 'next', 'Go to the next line that has what / searches for', (page) => page.goToMatch(1), whileSearching),
  previousMatch: inLogs('N', 'prev', 'Go to the previous such line', (page) => page.goToMatch(-1), whileSearching),
  onlyMatching: inLogs('f', 'all/matching', 'Show all lines, or only those that match', (page) => page.toggleMatching(), whileSearching),
  stream: inLogs('o', 'stdout/stderr', 'Switch between stdout and stderr',
    (page) => page.change(({ streams }) => ({ streams: streams.join() === 'stdout' ? ['stderr'] : ['stdout'] })), ofTasks),
  bothStreams: inLogs('O', 'both', 'Show stdout and stderr together',
    (page) => page.change(({ streams }) => ({ streams: streams.length > 1 ? ['stdout'] : ['stdout', 'stderr'] })), ofTasks),
  wrap: inLogs('W', 'wrap', 'Wrap long lines, or let them run off the screen', (page) => page.toggleWrap()),
  previousAttempt: inLogs('P', 'previous', 'Go back one attempt. After the first comes the one that you began with',
    (page) => page.change(({ previous }) => ({ previous: previous + 1 })), ofTasks),
  wholeJob: inLogs('A', 'whole job', "Show all tasks of the task's job, or only this one",
    (page) => page.change(({ wholeJob }) => ({ wholeJob: !wholeJob })), { ...ofTasks, views: ['tasks'] }),
  saveLog: inLogs('s ctrl+s', 'save', 'Save the log, or its matching lines, to a file', saveForm, { effect: 'opens' }),
  executorLines: inLogs('E', "Mesos's lines", "Show or hide the executor's lines, or a server's lines about our reading",
    (page) => page.review({ mesosLines: !page.lens.settings.mesosLines }), { when: (app) => sourceIn(app)?.kind !== 'file' }),
  goTo: inLogs('%', 'go to', 'Go to a place, given in percent', goToForm),
  scrollLeft: inLogs('left', 'left', 'Scroll to the left', (page) => page.moveSideways(-1), { effect: 'moves', ...unhinted }),
  scrollRight: inLogs('right', 'right', 'Scroll to the right, with wrapping off', (page) => page.moveSideways(1), { effect: 'moves', ...unhinted }),

  openFile: inFiles('enter right', 'open', 'Enter the folder, or view the file', (page) => page.openSelected()),
  parentFolder: inFiles('left backspace', 'up', 'Go to the folder above', (page) => page.goUp()),
  download: inFiles('d', 'download', 'Download the file, or the folder with all that it holds', (page) => page.downloadForm(), { effect: 'opens' }),
};

// prettier-ignore
export const FILE_KEYS: Record<string, Binding> = {
  logs: { keys: ['l'], label: 'logs', help: "Follow the output of a task or a job, or an agent's own log",
    views: ['tasks', 'jobs', 'agents'], needs: 'row', when: (app) => !sourceIn(app), run: openLogs },
  sandbox: { keys: ['b'], label: 'files', help: "Browse the task's sandbox",
    views: ['tasks'], needs: 'row', when: (app) => !(app.page instanceof FilesPage) && sourceIn(app)?.kind !== 'file', run: openSandbox },
  masterLog: { keys: ['m'], label: "master's log", help: "Follow the master's own log",
    views: ['agents', 'frameworks'], run: (app) => app.open(new LogsPage(app, { kind: 'master' })) },
};
