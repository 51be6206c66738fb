import type { App } from '../app.js';
import { strong } from '../draw/text.js';
import type { Pane } from '../pane.js';
import type { Dialog } from './dialog.js';
import { Field } from './field.js';

/** The pane follows what is typed, and typing never waits for the pane. */
export function filterLine(app: App, pane: Pane): Dialog {
  const field = new Field(pane.query.filter);
  return {
    hints: [
      ['enter', 'keep'],
      ['esc', 'clear'],
      ['↑↓', 'move'],
    ],
    lines: (width) => [
      [strong(' /', 'accent'), ...field.line(width - 2, 'words, or state:failed agent:a1 !name:web*')],
    ],
    press(key) {
      if (key.name === 'esc') field.text = '';
      if (key.name === 'esc' || key.name === 'enter') app.dialog = undefined;
      else if (key.name === 'up' || key.name === 'down') pane.move(key.name === 'up' ? -1 : 1);
      else field.press(key);
      if (field.text !== (pane.query.filter ?? '')) pane.ask({ filter: field.text });
    },
  };
}
