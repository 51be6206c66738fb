// The only file here that knows where anything lies in src/. No command or export tells these names.
import { defaultSettings } from '../../../src/ui/load-settings.js';
import { VIEW_NAMES, VIEWS } from '../../../src/views/index.js';

/** The default keys, by the binding's name in the config file. */
export const defaultKeys = () => defaultSettings().keys;

/** The names of the columns, by the name of the UI's view. */
export const viewColumns = () =>
  Object.fromEntries(VIEW_NAMES.map((view) => [view, VIEWS[view].columns.map((column) => column.key)]));
