// The viewer's two forms: saving, and going to a place.
import { lstatSync } from 'node:fs';
import { basename } from 'node:path';
import type { Progress } from '../../rpc/actions.js';
import type { LogSet } from '../../rpc/file-host.js';
import { saveFile } from '../../system/save-file.js';
import { fileProblem } from '../../system/user-files.js';
import { sleep } from '../../util/async.js';
import { invalid, MesosError } from '../../util/errors.js';
import { count, printable, quote } from '../../util/text.js';
import { asFileName } from '../../views/files.js';
import type { App } from '../app.js';
import { Form } from '../dialogs/form.js';
import { paragraph } from '../draw/text.js';
import { localPath, REPLACE, transfer } from '../files/transfer.js';
import { Lens } from './lens.js';
import type { LogsPage } from './page.js';
import { labelsOf, ownerOf, targetOf, type Source } from './source.js';
import { Timeline } from './timeline.js';

const OPENING_POLL_MS = 100;

/** Each log whole and in turn, as far as it had come when this began. */
async function* textOf(
  { logs }: LogSet,
  lens: Lens,
  signal: AbortSignal,
  onLines: (lines: number, progress: Progress) => void,
): AsyncGenerator<string> {
  const labels = labelsOf(logs);
  const timelines = [...labels].map(([log, label]) => ({ timeline: new Timeline([log]), label: printable(label) }));
  const total = timelines.reduce((sum, { timeline }) => sum + timeline.size, 0);
  let done = 0;
  for (const { timeline, label } of timelines) {
    // A line that was cut for its length is put together again.
    let isMidLine = false;
    for await (const { from, to, entries } of timeline.scan(0, 1, signal)) {
      const gap = entries.find(({ isGap }) => isGap);
      if (gap) throw new MesosError('failed', `Nothing was saved. ${gap.text}`);
      const kept = entries.filter((entry) => lens.counts(entry) && lens.passes?.(entry) !== false);
      const texts = kept.map((entry) => {
        const start = label && !isMidLine ? `${label}\t` : '';
        isMidLine = entry.isCut === true && !lens.passes;
        return `${start}${lens.textOf(entry)}${isMidLine ? '' : '\n'}`;
      });
      yield texts.join('');
      onLines(texts.filter((text) => text.endsWith('\n')).length, { message: '', done: (done += to - from), total });
    }
  }
}

function save(app: App, source: Source, lens: Lens, path: string, replace: boolean): Promise<void> {
  return transfer(app, `Saving ${path}…`, async (signal, onProgress) => {
    const set = await app.host.followLogs(targetOf(source), signal, () => {});
    while (set.logs.some(({ state }) => state === 'opening')) await sleep(OPENING_POLL_MS, signal);
    const warnings = set.logs.flatMap(({ problem }) => problem ?? []);
    if (set.logs.every(({ problem, end }) => problem && end === 0))
      throw new MesosError('failed', `Nothing was saved. ${warnings[0]}`);
    if (set.leftOut > 0)
      warnings.unshift(`${count(set.leftOut, 'task')} over the limit left out. 'mesos-ts logs' reads them all.`);
    let lines = 0;
    const text = textOf(set, lens, signal, (more, progress) => {
      lines += more;
      onProgress(progress);
    });
    await saveFile(path, text, { replace }).catch((error: unknown) => {
      throw error instanceof MesosError
        ? error
        : new MesosError('failed', `Cannot write ${path}: ${fileProblem(error)}.`);
    });
    return { message: `Saved ${count(lines, 'line')} in ${path}.`, warnings };
  });
}

function fileNameFor(source: Source): string {
  if (source.kind === 'file') return asFileName(basename(source.path));
  const stream = source.kind === 'output' && source.streams.length === 1 ? `.${source.streams[0]}` : '';
  return `${asFileName(ownerOf(source))}${stream}.log`;
}

export function saveForm({ source, lens, filter, title }: LogsPage, app: App): void {
  const what = lens.passes ? `every line that has ${quote(filter)}` : 'every line';
  app.dialog = new Form(app, {
    id: `save ${title}`,
    title: 'Save to a file',
    verb: 'save',
    entries: { file: { label: 'File', value: fileNameFor(source) }, replace: REPLACE },
    note: (_, width) => paragraph(`It gets ${what}, from the start of the log.`, width, 'quiet'),
    submit({ file, replace }) {
      const path = localPath('File', file);
      const found = lstatSync(path, { throwIfNoEntry: false });
      if (found && !found.isFile() && !found.isSymbolicLink())
        throw invalid(`${path} is not a file. Choose another name.`);
      if (found && !replace) throw invalid(`${path} exists. Turn Replace on, or choose another name.`);
      return save(app, source, new Lens(lens.settings), path, replace !== '');
    },
  });
}

export function goToForm(page: LogsPage, app: App): void {
  app.dialog = new Form(app, {
    id: 'go to',
    title: 'Go to a place in the log',
    verb: 'go',
    entries: { percent: { label: 'Percent', help: 'from 0 to 100, such as 50 or 99.9' } },
    submit({ percent }) {
      const share = /^\s*\d+(\.\d+)?%?\s*$/.test(percent) ? parseFloat(percent) / 100 : NaN;
      if (!(share <= 1)) throw invalid('Percent: write a number from 0 to 100.');
      return Promise.resolve(page.goTo(share));
    },
  });
}
