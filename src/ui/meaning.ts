// What a key would do where it is pressed, or why it can do nothing there.
import { quote } from '../util/text.js';
import type { App } from './app.js';
import { withKeys, type Binding } from './binding.js';
import { bindingFor } from './keymap.js';
import { BURST_MS, harmless, nothing, type Meaning, type TimedKey } from './typing-guard.js';

function isEarly({ pane, cluster }: App, { needs }: Binding): boolean {
  if (!pane || !needs || cluster.detached) return false;
  return needs === 'row' ? !pane.settled : pane.outdated;
}

/** Why the selected row may not be the one that the operator saw, or there is none. */
function doubtAboutRow(app: App, binding: Binding, key: TimedKey): string | undefined {
  const { pane } = app;
  if (!pane || binding.needs !== 'row' || (binding.takesMarks && pane.marked.size > 0)) return undefined;
  // A key that asks nothing cannot be typed ahead of its row.
  if (isEarly(app, binding)) return binding.effect && 'The list is still loading, so nothing was done.';
  if (!pane.selected) return `There are no ${pane.view} to act on.`;
  if (pane.replacedAt <= key.at - (binding.effect ? BURST_MS : 0)) return undefined;
  return 'The selected row had just changed, so nothing was done. Look, and try again.';
}

export function meaningOf(app: App, key: TimedKey): Meaning {
  const { dialog } = app;
  if (key.name === 'ctrl+z') return harmless(() => app.terminal.suspend());
  if (dialog) return dialog.meaningOf?.(key) ?? harmless(() => dialog.press(key));
  if (key.name === 'paste') return harmless(() => app.say('Pasted text goes only into a field, and none is open.'));

  const binding = bindingFor(app, key.name);
  if (!binding) {
    const help = withKeys(app, 'Press {filter} to search, or {help} for help.');
    return nothing(`${key.name ? quote(key.name) : 'That key'} means nothing here. ${help}`);
  }
  if (binding.action && app.readOnly)
    return harmless(() => app.say(`Cannot ${binding.label}: this UI is read-only.`, 'bad'));
  const doubt = doubtAboutRow(app, binding, key);
  if (doubt) return nothing(doubt);
  const effect = binding.effect ?? (binding.action ? 'opens' : 'harmless');
  return { effect, early: isEarly(app, binding), run: () => binding.run(app) };
}
