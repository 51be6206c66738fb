import type { PreemptionRow } from '../../views/preemptions.js';
import type { App } from '../app.js';
import { attempt } from './perform.js';

export function vacate(app: App, { id }: PreemptionRow): void {
  attempt(
    app,
    'answerPreemption',
    { preemption: id, answer: 'accept' },
    { doing: 'Giving the resources back…', askFirst: true },
  );
}

export function stay(app: App, { id }: PreemptionRow): void {
  attempt(app, 'answerPreemption', { preemption: id, answer: 'decline' }, { doing: 'Declining…' });
}
