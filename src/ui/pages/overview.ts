// The cluster at a glance: gauges, shares, the map of agents, and what needs attention.
import type { OverviewQuery, Picture } from '../../rpc/overview.js';
import { messageOf } from '../../util/errors.js';
import { describeTally, mapHeading, mapLines, placesOn, type Place } from '../../views/overview/map.js';
import { shortHost, type Room } from '../../views/overview/map-plan.js';
import { meters } from '../../views/overview/meters.js';
import { groupLabel, type Overview, type Tally } from '../../views/overview/overview.js';
import { heading, percent } from '../../views/overview/text.js';
import type { App } from '../app.js';
import { withKeys } from '../binding.js';
import { paragraph, quiet, span, strong, type Line } from '../draw/text.js';
import { clamp } from '../pane.js';
import { Attention, GOOD_FOR_MS } from './attention.js';
import { ListPage } from './list.js';
import { Page } from './page.js';

/** Blank lines set the sections apart, as long as they leave this many for what needs attention. */
const ATTENTION_LINES = 6;

const tallyAt = ({ group, cell }: Place): Tally => group.cells[cell ?? -1] ?? group;

export class OverviewPage extends Page {
  override filterHint = 'only the agents that match, such as zone:a !state:drained';
  override arrowsLabel = 'move';
  override changesEveryMs = GOOD_FOR_MS;
  private picture: Picture | undefined;
  private problem: string | undefined;
  private places: Place[] = [];
  /** Until the operator moves it, the selection rests on the group that has lost the most agents. */
  private chosen: { group: string | null; cell: number | undefined } | undefined;
  private by: OverviewQuery['by'];
  private asked: { query: OverviewQuery; stop: AbortController } | undefined;
  /** What the picture on screen answers. */
  private answered: OverviewQuery = {};
  /** All that moving the selection leaves as it is. */
  private drawn: (Room & { overview: Overview; above: Line[]; title: Line; map: Line[] }) | undefined;
  private seq: number | undefined;
  private readonly attention: Attention;

  constructor(private readonly app: App) {
    super('Overview');
    this.attention = new Attention(app, this);
  }

  override get filterNotes(): Line {
    return this.filter ? [span(` /${this.filter}`, 'accent')] : [];
  }

  /** The daemon applies the filter, to the agents. */
  override filterBy(text: string): void {
    this.filter = text;
  }

  /** Asking makes the daemon poll the master, and each answer counts as a change. So only an event leads to asking. */
  override refresh(): void {
    const { seq } = this.app.cluster.status ?? {};
    if (seq !== this.seq) this.attention.refresh();
    this.seq = seq;
  }

  override close(): void {
    super.close();
    this.asked?.stop.abort();
  }

  override move(rows: number): void {
    const { places, selected } = this;
    if (!selected) return;
    const y = clamp(selected.y + rows, 0, places.at(-1)?.y ?? 0);
    const distance = ({ x }: Place): number => Math.abs(x - selected.x);
    this.choose(places.filter((place) => place.y === y).sort((a, b) => distance(a) - distance(b))[0]);
  }

  step(places: number): void {
    if (this.selected) this.choose(this.places[this.places.indexOf(this.selected) + places]);
  }

  /** After the last attribute comes none at all. */
  groupByNext(): void {
    if (!this.picture) return;
    const { attributes, by } = this.picture.overview;
    if (attributes.length === 0) return this.app.say('No attribute sets these agents apart.', 'warning');
    const order = [...attributes, null];
    this.by = order[(order.indexOf(this.by === undefined ? by : this.by) + 1) % order.length];
    this.chosen = undefined;
  }

  async openSelected(): Promise<void> {
    const { app, selected, picture } = this;
    if (!selected || !picture) return app.say('There are no agents to show.', 'warning');
    const query = { ...this.answered, by: picture.overview.by, group: selected.group.name, cell: selected.cell };
    try {
      const filter = await app.host.daemon.query('overviewCell', query, { signal: this.closing.signal });
      if (app.page === this) app.open(new ListPage(app, this.nameOf(selected), 'agents', filter));
    } catch (error) {
      if (app.page === this) app.report(error);
    }
  }

  protected compose(width: number): Line[] {
    const { height } = this;
    // The banners come and go, and the map must not be planned anew each time.
    this.follow({ width, height: Math.max(2, Math.floor((this.app.terminal.size.height - 10) * 0.55)) });
    const problem = this.problem ? paragraph(this.problem, width, 'bad') : [];
    if (!this.picture?.plan) return this.problem ? problem : [[quiet('Loading…')]];
    const { overview, plan } = this.picture;
    const { selected } = this;
    if (this.drawn?.overview !== overview || this.drawn.width !== width || this.drawn.height !== height) {
      const above = meters(overview, width, clamp(Math.floor(height / 4.5), 3, 8));
      const [title, map] = [mapHeading(overview, plan, width), mapLines(overview, plan, this.places)];
      this.drawn = { overview, width, height, above, title, map };
    }
    const { above, title, map } = this.drawn;
    const inLine = this.places.filter(({ y }) => y === selected?.y);
    const chosen = selected && mapLines(overview, plan, inLine, selected)[selected.y];
    const agents = [
      title,
      ...(chosen ? [...map.with(selected.y, chosen), this.describe(selected)] : [[quiet(this.whyEmpty)]]),
      ...problem,
      ...overview.missing
        .filter((text) => !this.attention.says(text))
        .flatMap((text) => paragraph(text, width, 'warning')),
    ];
    const spare = height - above.length - agents.length;
    const gap = (rank: number): Line[] => (spare - ATTENTION_LINES >= rank ? [[]] : []);
    const lines = spare < 0 ? agents : [...gap(3), ...above, ...gap(1), ...agents, ...gap(2)];
    const room = height - lines.length - 1;
    if (room < 1) return lines.slice(0, height);
    return [...lines, heading('Needs attention', [], width), ...this.attention.lines(width, room)];
  }

  private get whyEmpty(): string {
    if (this.filter) return withKeys(this.app, 'No agent matches the filter. Press {back} to clear it.');
    return this.app.cluster.status?.cluster === 'loading' ? 'Waiting for the master…' : 'No agent is known.';
  }

  private get selected(): Place | undefined {
    const { places, chosen } = this;
    if (!chosen) return this.worst;
    const inGroup = places.filter(({ group }) => group.name === chosen.group);
    return inGroup.find(({ cell }) => cell === chosen.cell) ?? inGroup.at(-1) ?? places[0];
  }

  private get worst(): Place | undefined {
    const cellsAreGroups = this.picture?.plan?.unit === 'group';
    const groups = this.places.filter(({ cell }) => (cell !== undefined) === cellsAreGroups);
    return groups.sort((a, b) => tallyAt(b).lost - tallyAt(a).lost)[0];
  }

  private choose(place: Place | undefined): void {
    if (place) this.chosen = { group: place.group.name, cell: place.cell };
  }

  private nameOf({ group, cell }: Place): string {
    const by = this.picture?.overview.by ?? null;
    const name = group.cells[cell ?? -1]?.name;
    if (by === null) return shortHost(name ?? 'All agents');
    if (this.picture?.plan?.unit === 'group') return `${by} ${name ?? groupLabel(group.name, by)}`;
    const whole = group.name === null ? `no ${by}` : `${by} ${group.name}`;
    return name === undefined ? whole : `${shortHost(name)} in ${whole}`;
  }

  private describe(place: Place): Line {
    const tally = tallyAt(place);
    const load = tally.load === null ? [] : [quiet(' · '), span(`${percent(tally.load).trim()} allocated`)];
    return [span('▸ ', 'accent'), strong(`${this.nameOf(place)}  `), ...describeTally(tally), ...load];
  }

  /** The daemon sends a picture whenever it differs from the last, until another page covers this one. */
  private follow(room: OverviewQuery['room']): void {
    const query = { by: this.by, filter: this.filter || undefined, room, follow: true };
    if (JSON.stringify(query) === JSON.stringify(this.asked?.query)) return;
    this.asked?.stop.abort();
    const stop = new AbortController();
    this.asked = { query, stop };
    const onItem = (picture: Picture): void => {
      if (stop.signal.aborted) return;
      this.picture = picture;
      this.answered = query;
      this.problem = undefined;
      this.places = picture.plan ? placesOn(picture.overview, picture.plan) : [];
      this.notes = [span('  '), ...describeTally(picture.overview)];
      this.attention.refresh();
      if (this.app.page === this) return this.app.redraw();
      stop.abort();
      this.asked = undefined;
    };
    this.app.host.daemon.query('overview', query, { signal: stop.signal, onItem }).catch((error: unknown) => {
      if (stop.signal.aborted) return;
      this.problem = messageOf(error);
      this.app.redraw();
    });
  }
}
