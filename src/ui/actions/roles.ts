import { formatQuantities } from '../../mesos/quantities.js';
import { parseQuantities } from '../../mesos/resource-text.js';
import { invalid } from '../../util/errors.js';
import type { RoleRow } from '../../views/roles.js';
import type { App } from '../app.js';
import { Form, parseEntry } from '../dialogs/form.js';
import { paragraph } from '../draw/text.js';
import { attempt, perform } from './perform.js';

export function setQuota(app: App, { name: role, limits, guarantees }: RoleRow): void {
  const now = `Limits now: ${formatQuantities(limits) || 'none'}. Guarantees: ${formatQuantities(guarantees) || 'none'}.`;
  app.dialog = new Form(app, {
    id: `quota ${role}`,
    title: `Quota of ${role}`,
    verb: 'review',
    entries: {
      limits: { label: 'Limits', help: 'the most that it may have, such as cpus:18;mem:64G' },
      guarantees: { label: 'Guarantees', help: 'what is kept back from other roles; 0 ends one' },
    },
    note: (_, width) => paragraph(`${now} What you do not name is kept.`, width, 'quiet'),
    submit(values) {
      const read = (label: string, text: string) =>
        text.trim() ? parseEntry(label, text, parseQuantities) : undefined;
      const input = { role, limits: read('Limits', values.limits), guarantees: read('Guarantees', values.guarantees) };
      if (!input.limits && !input.guarantees) throw invalid('Type a limit or a guarantee, such as cpus:18.');
      return perform(app, 'setQuota', input, { doing: `Setting the quota of ${role}…` });
    },
  });
}

export function removeQuota(app: App, { name: role }: RoleRow): void {
  attempt(app, 'removeQuota', { role }, { doing: `Removing the quota of ${role}…` });
}
