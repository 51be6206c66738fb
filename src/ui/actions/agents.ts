import { parseDuration } from '../../mesos/durations.js';
import { shortId } from '../../mesos/ids.js';
import type { ActionInput } from '../../rpc/actions.js';
import { listSome, shellQuote } from '../../util/text.js';
import type { AgentRow } from '../../views/agents.js';
import type { App } from '../app.js';
import { Form, parseEntry } from '../dialogs/form.js';
import { runCommand } from './command.js';
import { attempt, perform } from './perform.js';

const ids = (agents: AgentRow[]): string[] => agents.map((agent) => agent.id);

const names = (agents: AgentRow[]): string =>
  listSome(
    agents.map((agent) => agent.hostname ?? shortId(agent.id)),
    3,
  );

const asking = { doing: 'Asking the master…' };

export function setAgents(app: App, agents: AgentRow[], operation: ActionInput<'agent'>['operation']): void {
  attempt(app, 'agent', { agents: ids(agents), operation }, asking);
}

export function toggleAgents(app: App, agents: AgentRow[]): void {
  const off = agents.every((agent) => ['deactivated', 'draining', 'drained'].includes(agent.state));
  setAgents(app, agents, off ? 'reactivate' : 'deactivate');
}

export function drain(app: App, agents: AgentRow[]): void {
  app.dialog = new Form(app, {
    id: 'drain',
    title: `Drain ${names(agents)}`,
    verb: 'see what is at stake',
    entries: { grace: { label: 'Time to stop', help: "at most, such as 30s; if empty, each task's grace period" } },
    submit({ grace }) {
      const maxGraceMs = grace.trim() ? parseEntry('Time to stop', grace, parseDuration) : undefined;
      return perform(app, 'agent', { agents: ids(agents), operation: 'drain', maxGraceMs }, asking);
    },
  });
}

export function scheduleMaintenance(app: App, agents: AgentRow[]): void {
  if (agents.every((agent) => agent.maintenance_at)) {
    return attempt(app, 'maintenance', { agents: ids(agents), operation: 'cancel' }, asking);
  }
  app.dialog = new Form(app, {
    id: 'maintenance',
    title: `Maintenance of ${names(agents)}`,
    verb: 'see what is at stake',
    entries: { start: { label: 'Starts in', value: '1h' }, length: { label: 'Lasts', value: '1h' } },
    submit({ start, length }) {
      const inMs = parseEntry('Starts in', start, parseDuration);
      const forMs = parseEntry('Lasts', length, parseDuration);
      return perform(app, 'maintenance', { agents: ids(agents), operation: 'schedule', inMs, forMs }, asking);
    },
  });
}

export function loseOrRestore(app: App, agent: AgentRow): void {
  const fault = agent.state === 'unreachable' || agent.state === 'disconnected' ? 'restore' : 'lose';
  void runCommand(app, `local ${fault} ${shellQuote(agent.hostname ?? agent.id)}`);
}
