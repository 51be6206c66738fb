import { EXECUTOR_SHARE, RUNTIME_MEGABYTES, JOB_DEFAULTS, type JobSpec } from '../../job/spec.js';
import { shortId } from '../../mesos/ids.js';
import { formatAmount, formatByRole, isRanges, scalarIn } from '../../mesos/resource-summary.js';
import { addScalars } from '../../mesos/resources.js';
import { parseMegabytes } from '../../mesos/sizes.js';
import { invalid, messageOf } from '../../util/errors.js';
import { count, quote } from '../../util/text.js';
import type { OfferRow } from '../../views/offers.js';
import type { App } from '../app.js';
import { withKeys } from '../binding.js';
import { Form, parseCount, parseEntry } from '../dialogs/form.js';
import { paragraph, quiet, type Line } from '../draw/text.js';
import { attempt, perform } from './perform.js';

type Values = Record<'command' | 'name' | 'cpus' | 'mem' | 'ports' | 'messages', string>;

function parseCpus(text: string): number {
  if (!/^\d{0,6}\.?\d+$/.test(text)) throw invalid(`${quote(text)} is not a number. Write 0.5 or 2.`);
  return Number(text);
}

/** The program's own name: `sleep` for `/bin/sleep 60`. */
const nameFor = (command: string): string =>
  /^\s*(?:\w+=\S*\s+)*(?:\S*\/)?(\w[\w.-]{0,39})/.exec(command)?.[1] ?? 'task';

function jobOf({ command, name, cpus, mem, ports, messages }: Values): JobSpec {
  const portCount = parseEntry('Ports', ports || '0', parseCount);
  if (portCount > 65_535) throw invalid('Ports: a machine has at most 65535 ports.');
  return {
    id: name.trim() || nameFor(command),
    cmd: command,
    instances: 1,
    cpus: parseEntry('CPUs', cpus, parseCpus),
    mem: parseEntry('Memory', mem, parseMegabytes),
    ...(portCount > 0 && { ports: Array.from({ length: portCount }, () => ({})) }),
    ...(messages !== '' && { interactive: true }),
  };
}

/** A forecast for the form. The daemon decides, on the offer that it holds by then. */
function forecast(job: JobSpec, { resources }: OfferRow): { fits: boolean; text: string } {
  const share = job.interactive ? EXECUTOR_SHARE : { cpus: 0, mem: 0 };
  const ranges = resources['ports'] ?? [];
  const ports = isRanges(ranges) ? ranges.reduce((sum, [begin, end]) => sum + end - begin + 1, 0) : 0;
  const disk = scalarIn(resources, 'disk');
  const needs = [
    { name: 'cpus', needed: addScalars(job.cpus, share.cpus), offered: scalarIn(resources, 'cpus') },
    { name: 'mem', needed: addScalars(job.mem, share.mem), offered: scalarIn(resources, 'mem') },
    { name: 'disk', needed: job.interactive && disk > 0 ? RUNTIME_MEGABYTES : 0, offered: disk },
    { name: 'ports', needed: job.ports?.length ?? 0, offered: ports },
  ].filter(({ needed }) => needed > 0);
  const short = needs.filter(({ needed, offered }) => needed > offered);
  const amounts = (short.length > 0 ? short : needs)
    .map(
      ({ name, needed, offered }) => `${name} ${formatAmount(name, needed)} of ${formatAmount(name, offered)} offered`,
    )
    .join(', ');
  const text = `${short.length > 0 ? 'Does not fit: it needs' : 'Fits:'} ${amounts}`;
  return { fits: short.length === 0, text: `${text}${job.interactive ? ', counting its executor' : ''}.` };
}

/** Where else a task would fit that does not fit the offer, or why nowhere. It asks once for each size. */
class Elsewhere {
  private asked: { size: string; said: string | undefined } | undefined;

  constructor(private readonly app: App) {}

  about(job: JobSpec): string | undefined {
    const sized = { ...job, id: 'task', cmd: 'true' };
    const size = JSON.stringify(sized);
    if (this.asked?.size !== size) {
      this.asked = { size, said: undefined };
      void this.ask(sized, this.asked);
    }
    return this.asked.said;
  }

  private async ask(job: JobSpec, asked: { said: string | undefined }): Promise<void> {
    asked.said = await this.app.host.daemon
      .query('why', { job })
      .then(({ summary, reasons: [deciding] }) => deciding?.message ?? summary, messageOf);
    this.app.redraw();
  }
}

function fitNote(values: Values, offer: OfferRow, width: number, elsewhere: Elsewhere): Line[] {
  const offered = [quiet(`Offered: ${formatByRole(offer.resources_by_role)}`)];
  try {
    const job = jobOf(values);
    const { fits, text } = forecast(job, offer);
    const why = fits ? undefined : elsewhere.about(job);
    return [
      offered,
      ...paragraph(`${fits ? '✓' : '✗'} ${text}`, width, fits ? 'good' : 'bad'),
      ...(why === undefined ? [] : paragraph(why, width, 'quiet')),
    ];
  } catch (error) {
    return [offered, ...paragraph(`! ${messageOf(error)}`, width, 'warning')];
  }
}

async function launch(app: App, offer: OfferRow, job: JobSpec): Promise<void> {
  const input = { offer: offer.id, orAgent: offer.agent_id, job };
  const { message, task } = await perform(app, 'accept', input, { doing: `Launching ${job.id} on ${offer.hostname}…` });
  app.panes.tasks.seek(task.id);
  const next = task.hears_messages && !task.ended ? '{message} to message it' : '{logs} for its output';
  app.say(`${message} ${withKeys(app, `Press {tasks}, then ${next}.`)}`, 'good');
}

/** The list of every framework's offers has some that are not ours to answer. */
function refusesForeign(app: App, offers: OfferRow[]): boolean {
  const foreign = offers.find(({ framework_id: id }) => id !== undefined && id !== app.cluster.status?.framework_id);
  if (foreign)
    app.say(`Offer ${shortId(foreign.id)} was made to ${foreign.framework}, which alone can answer it.`, 'bad');
  return foreign !== undefined;
}

export function acceptOffer(app: App, offer: OfferRow): void {
  if (refusesForeign(app, [offer])) return;
  const elsewhere = new Elsewhere(app);
  app.dialog = new Form<keyof Values>(app, {
    id: 'accept',
    title: `Accept offer ${shortId(offer.id)} from ${offer.hostname}`,
    verb: 'launch',
    entries: {
      command: { label: 'Command', help: `a shell line, such as ${app.isLocal ? 'cat, which echoes' : 'sleep 60'}` },
      name: { label: 'Name', help: "if empty, the program's name" },
      cpus: { label: 'CPUs', value: String(JOB_DEFAULTS.cpus) },
      mem: { label: 'Memory', value: String(JOB_DEFAULTS.mem), help: 'megabytes, or 2GB' },
      ports: { label: 'Ports', help: 'how many; the task gets them as $PORT0…' },
      messages: {
        label: 'Messages',
        isSwitch: true,
        value: app.isLocal ? 'on' : '',
        help: 'receive them on stdin, reply on stdout (-i)',
      },
    },
    note: (values, width) => fitNote(values, offer, width, elsewhere),
    submit(values) {
      if (values.command.trim() === '') throw invalid('Type the command to run.');
      const job = jobOf(values);
      const { fits, text } = forecast(job, offer);
      if (!fits) throw invalid(text);
      return launch(app, offer, job);
    },
  });
}

export function declineOffers(app: App, offers: OfferRow[]): void {
  if (refusesForeign(app, offers)) return;
  const doing = `Declining ${count(offers.length, 'offer')}…`;
  attempt(app, 'decline', { offers: offers.map((offer) => offer.id) }, { doing });
}

export function togglePause(app: App): void {
  const { status } = app.cluster;
  if (!status) return app.say('The daemon has not answered yet.', 'warning');
  // Set here too, so that a second press undoes the first even before the daemon has told of it.
  status.paused = !status.paused;
  attempt(app, status.paused ? 'suppress' : 'revive', null, { doing: status.paused ? 'Pausing…' : 'Resuming…' });
}
