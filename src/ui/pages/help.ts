import { VIEWS } from '../../views/index.js';
import type { App } from '../app.js';
import { keyOf, withKeys, type Binding } from '../binding.js';
import { labelled, lineWidth, span, strong, type Line, type Span } from '../draw/text.js';
import { keyGroups } from '../key-groups.js';
import { MORE_VIEWS } from '../views.js';
import { Page } from './page.js';

const TOUR = [
  'Press {offers} and {accept} to accept an offer. Type cat, then Enter: it runs.',
  'Press {tasks} and {message} to send it a message. Its reply shows in the events.',
  'Press {kill}, then y, to kill it. Press {offers} and {decline} to decline an offer.',
  'Press {agents} and {lose} to lose an agent, or type {command}local lose a1. Press {lose} again, or type {command}local restore a1, to bring it back.',
];

const TWO_COLUMNS_FROM = 150;

/** The first half of the sections on the left, the rest on the right. */
function sideBySide(sections: Line[][], columnWidth: number): Line[] {
  const half = sections.flat().length / 2;
  const split = sections.findIndex((_, index) => sections.slice(0, index).flat().length >= half - 3);
  const [left, right] = [sections.slice(0, split).flat(), sections.slice(split).flat()];
  return Array.from({ length: Math.max(left.length, right.length) }, (_, y) => {
    const line = left[y] ?? [];
    return [...line, span(' '.repeat(columnWidth - lineWidth(line))), ...(right[y] ?? [])];
  });
}

export class HelpPage extends Page {
  /** The groups of the page or the view that it was opened on. */
  private readonly here: (string | undefined)[];

  constructor(
    private readonly app: App,
    private readonly bindings: Record<string, Binding>,
  ) {
    super('Help');
    const ofPage = Object.values(bindings).find(({ group, when }) => group && when?.(app));
    this.here = [ofPage?.group, app.view && VIEWS[app.view].title];
  }

  protected compose(screenWidth: number): Line[] {
    const { app } = this;
    const columnWidth = Math.floor(screenWidth / 2);
    const width = screenWidth >= TWO_COLUMNS_FROM && !this.filter ? columnWidth - 3 : screenWidth;
    const section = (title: string, entries: [Span, Span][]): Line[][] => {
      const kept = this.passing(entries, ([label, text]) => `${label.text} ${text.text}`);
      return kept.length > 0 ? [[[strong(title, 'accent')], ...labelled(kept, width), []]] : [];
    };
    const tour = app.isLocal && !app.readOnly && app.pages.length === 1 ? TOUR : [];
    const places = [
      ...MORE_VIEWS.map((view) => [view, VIEWS[view].summary] as const),
      ['context NAME', 'Switch to another cluster'] as const,
    ];
    const groups = keyGroups(this.bindings);
    const keySection = ([title, group]: (typeof groups)[number]): Line[][] => {
      const usable = group.filter(([, { action }]) => !(action && app.readOnly) && (action !== 'fault' || app.isLocal));
      return section(
        title,
        usable.map(([name, { help }]) => [strong((app.settings.keys[name] ?? []).join(' ').padEnd(11)), span(help)]),
      );
    };
    const sections = [
      ...this.here.flatMap((here) => groups.filter(([title]) => title === here)).flatMap(keySection),
      ...section(
        'A first tour',
        tour.map((step, index) => [span(`${index + 1}.`), span(withKeys(app, step))]),
      ),
      ...groups.filter(([title]) => !this.here.includes(title)).flatMap(keySection),
      ...section(
        'More places',
        places.map(([line, summary]) => [strong(keyOf(app, 'command') + line), span(summary)]),
      ),
    ];
    return width === screenWidth ? sections.flat() : sideBySide(sections, columnWidth);
  }
}
