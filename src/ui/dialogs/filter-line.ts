import type { App } from '../app.js';
import { strong } from '../draw/text.js';
import { Recall } from '../history.js';
import type { Dialog, Hint } from './dialog.js';
import { Field } from './field.js';

/** The list or the page follows what is typed, and typing never waits for it. */
export function filterLine(app: App): Dialog {
  const { pane, page } = app;
  const target = pane ?? page;
  const field = new Field(target?.filter);
  const example = pane ? 'words, or state:failed agent:a1 !name:web*' : page?.filterHint;
  const recall = new Recall(app.history.filters);
  // Once there is a filter, the arrows choose among its rows.
  const arrowsRecall = (): boolean => field.text === '' || recall.isShowing(field.text);
  return {
    get hints(): Hint[] {
      const last: Hint[] = arrowsRecall()
        ? [['↑↓', 'history']]
        : [
            ['↑↓', 'move'],
            ['ctrl+p', 'history'],
          ];
      return [['enter', 'keep'], ['esc', 'clear'], ...last];
    },
    lines: (width) => [[strong(' /', 'accent'), ...field.line(width - 2, example)]],
    press(key) {
      const { name } = key;
      const recalls = name === 'up' ? arrowsRecall() : name === 'down' && recall.isShowing(field.text);
      if (name === 'esc') field.text = '';
      if (name === 'enter') app.history.filters.add(field.text);
      if (name === 'esc' || name === 'enter') app.dialog = undefined;
      else if (recalls || name === 'ctrl+p' || name === 'ctrl+n')
        field.text = recall.step(name === 'up' || name === 'ctrl+p', field.text);
      else if (name === 'up' || name === 'down') target?.move(name === 'up' ? -1 : 1);
      else field.press(key);
      if (field.text !== target?.filter) target?.filterBy(field.text);
    },
  };
}
