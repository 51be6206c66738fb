// The only file here that knows where anything lies in src/. No command or export tells these names.
import { COLUMNS } from '../../../src/views/columns.js';
import { defaultSettings } from '../../../src/ui/settings.js';
import { VIEW_NAMES } from '../../../src/ui/views.js';

/** The default keys, by the binding's name in the config file. */
export const defaultKeys = () => defaultSettings().keys;

/** The names of the columns, by the name of the UI's view. */
export const viewColumns = () =>
  Object.fromEntries(VIEW_NAMES.map((view) => [view, COLUMNS[view].map((column) => column.key)]));
