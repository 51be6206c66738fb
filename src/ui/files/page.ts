// The sandbox browser.
import { messageOf } from '../../util/errors.js';
import { count, printable } from '../../util/text.js';
import { FILE_COLUMNS, type Entry } from '../../views/files.js';
import { fitColumns, GAP } from '../../views/fit-columns.js';
import type { TaskRow } from '../../views/tasks.js';
import type { App } from '../app.js';
import { withKeys } from '../binding.js';
import { Form } from '../dialogs/form.js';
import { pad, paragraph, quiet, span, widthOf, type Line } from '../draw/text.js';
import { LogsPage } from '../logs/page.js';
import { Page } from '../pages/page.js';
import { clamp } from '../pane.js';
import { exactTask } from '../views.js';
import { localPath, REPLACE, transfer } from './transfer.js';

const REFRESH_MS = 3000;
/** A folder with more entries than this is dear to list, so it is listed only on the way in. */
const MOST_REFRESHED = 1000;

const foldersFirst = (a: Entry, b: Entry): number => Number(b.type === 'folder') - Number(a.type === 'folder');

export class FilesPage extends Page {
  override filterHint = 'show only the names that have this text';
  override arrowsLabel = 'move';
  private folder = '';
  private all: Entry[] | undefined;
  /** Those that pass the filter. */
  private entries: Entry[] = [];
  private problem: string | undefined;
  private cursor = 0;
  private first = 0;
  private listing = new AbortController();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly app: App,
    private readonly task: TaskRow,
  ) {
    super(`Sandbox of ${task.name}`);
    this.subject = { view: 'tasks', row: task };
    this.enter('');
  }

  override get filterNotes(): Line {
    const tally = quiet(` · ${this.entries.length} of ${this.all?.length ?? 0}`);
    return this.filter ? [span(` /${this.filter}`, 'accent'), tally] : [];
  }

  openSelected(): void {
    const entry = this.chosen();
    if (entry?.type === 'folder') this.enter(entry.path);
    // An agent that reads a pipe or a device may never come back.
    else if (entry?.type === 'other') this.app.say(`${entry.name} is neither a file nor a folder.`, 'warning');
    else if (entry) this.app.open(new LogsPage(this.app, { kind: 'file', task: this.task, path: entry.path }));
  }

  goUp(): void {
    const { folder } = this;
    if (folder === '') this.app.say(withKeys(this.app, 'This is the top of the sandbox. Press {back} to leave it.'));
    else this.enter(folder.slice(0, Math.max(0, folder.lastIndexOf('/'))), folder);
  }

  downloadForm(): void {
    const { app, task } = this;
    const entry = this.chosen();
    if (!entry) return;
    app.dialog = new Form(app, {
      id: `download ${task.id} ${entry.path}`,
      title: `Download ${entry.path}${entry.type === 'folder' ? '/ with all that it holds' : ''}`,
      verb: 'download',
      entries: { folder: { label: 'Into the folder', help: process.cwd() }, replace: REPLACE },
      submit(values) {
        const how = { folder: localPath('Folder', values.folder.trim() || '.'), replace: values.replace !== '' };
        return transfer(app, `Downloading ${entry.name}…`, (signal, onProgress) =>
          app.host.download(exactTask(task), entry, { ...how, onProgress }, signal),
        );
      },
    });
  }

  override filterBy(text: string): void {
    super.filterBy(text);
    this.sift(this.entries[this.cursor]?.path);
  }

  override highlight(line: Line): Line {
    return line;
  }

  override move(rows: number): void {
    this.cursor = clamp(this.cursor + rows, 0, this.entries.length - 1);
  }

  override close(): void {
    super.close();
    this.stop();
  }

  protected compose(width: number, now: number): Line[] {
    const { all, entries, cursor, problem } = this;
    const height = this.height - 1;
    const stale = all && problem ? [span(` · may be out of date: ${problem}`, 'warning')] : [];
    this.notes = [span(` /${this.folder}`), ...(all ? [quiet(` · ${count(all.length, 'item')}`)] : []), ...stale];
    this.position = entries.length > height ? [quiet(`${cursor + 1}/${entries.length}`)] : [];
    if (!all) return problem ? paragraph(problem, width, 'bad') : [[quiet('Loading…')]];
    if (entries.length === 0) return this.filter ? [] : [[quiet('This folder is empty.')]];

    this.first = clamp(clamp(this.first, cursor - height + 1, cursor), 0, entries.length - height);
    const inSight = entries.slice(this.first, this.first + height);
    const candidates = FILE_COLUMNS.map(({ key, text, dropRank, alignRight }) => {
      const cells = [key.toUpperCase(), ...inSight.map((entry) => printable(text(entry, now)))];
      return { cells, dropRank, alignRight, wanted: Math.max(...cells.map((cell) => widthOf(cell))) };
    });
    const columns = fitColumns(candidates, width - 2);
    const textAt = (row: number): string =>
      columns.map((column) => pad(column.cells[row] ?? '', column.width, column.alignRight)).join(' '.repeat(GAP));
    const rows = inSight.map(({ type }, index): Line =>
      this.first + index === cursor
        ? [{ text: pad(`▸ ${textAt(index + 1)}`, width), inverse: true }]
        : [span(`  ${textAt(index + 1)}`, type === 'folder' ? 'accent' : undefined)],
    );
    return [[quiet(`  ${textAt(0)}`)], ...rows];
  }

  private chosen(): Entry | undefined {
    const entry = this.entries[this.cursor];
    if (!entry)
      this.app.say(
        this.all || this.problem ? 'There is no file to act on.' : 'The folder is still loading.',
        'warning',
      );
    return entry;
  }

  private stop(): void {
    this.listing.abort();
    clearTimeout(this.timer);
  }

  private sift(selected: string | undefined): void {
    this.entries = this.all?.filter(({ name }) => this.matches(name)) ?? [];
    this.cursor = Math.max(
      0,
      this.entries.findIndex(({ path }) => path === selected),
    );
  }

  private enter(folder: string, selected?: string): void {
    this.stop();
    this.listing = new AbortController();
    this.folder = folder;
    this.all = this.problem = undefined;
    this.filterBy('');
    void this.list(this.listing.signal, selected);
  }

  private async list(signal: AbortSignal, selected?: string): Promise<void> {
    const { app, task, folder } = this;
    if (!this.all || app.page === this) {
      const result = await app.host.listFiles(exactTask(task), folder, signal).catch(messageOf);
      if (signal.aborted) return;
      this.problem = typeof result === 'string' ? result : undefined;
      if (typeof result !== 'string') this.all = result.sort(foldersFirst);
      this.sift(this.entries[this.cursor]?.path ?? selected);
      app.redraw();
    }
    const mayChange = this.problem !== undefined || (!task.ended && (this.all?.length ?? 0) <= MOST_REFRESHED);
    if (mayChange) this.timer = setTimeout(() => void this.list(signal), REFRESH_MS);
  }
}
