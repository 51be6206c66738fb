import type { App } from '../app.js';
import { strong } from '../draw/text.js';
import type { Dialog } from './dialog.js';
import { Field } from './field.js';

/** The list or the page follows what is typed, and typing never waits for it. */
export function filterLine(app: App): Dialog {
  const { pane, page } = app;
  const target = pane ?? page;
  const field = new Field(target?.filter);
  const example = pane ? 'words, or state:failed agent:a1 !name:web*' : 'show only the lines that have this text';
  return {
    hints: [
      ['enter', 'keep'],
      ['esc', 'clear'],
      ['↑↓', 'move'],
    ],
    lines: (width) => [[strong(' /', 'accent'), ...field.line(width - 2, example)]],
    press(key) {
      if (key.name === 'esc') field.text = '';
      if (key.name === 'esc' || key.name === 'enter') app.dialog = undefined;
      else if (key.name === 'up' || key.name === 'down') target?.move(key.name === 'up' ? -1 : 1);
      else field.press(key);
      if (field.text !== target?.filter) target?.filterBy(field.text);
    },
  };
}
