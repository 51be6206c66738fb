import type { ViewName } from '../../views/index.js';
import type { App } from '../app.js';
import type { Line } from '../draw/text.js';
import { Page } from './page.js';

/** The rows of a view that pass a filter, under a title that says which they are. */
export class ListPage extends Page {
  constructor(app: App, title: string, view: ViewName, filter: string) {
    super(title);
    this.pane = app.newPane(view, {}, filter);
  }

  protected compose(): Line[] {
    return [];
  }
}
