// The daemon's hold on one cluster: the framework, and what answers questions about it.
import { hostname } from 'node:os';
import { Framework } from '../framework/framework.js';
import type { Store } from '../framework/store.js';
import type { StoredTarget } from '../rpc/daemons.js';
import { shortHash } from '../system/folders.js';
import type { Changes } from '../util/changes.js';
import { Lists } from './api/lists/lists.js';
import { Names } from './api/naming.js';
import { FileServer } from './file-server.js';
import { namesakes, storeTarget } from './stored-target.js';

const SPELLING_PATIENCE_MS = 5000;
/** A task that is fetching its files fails without us, so a daemon that is leaving gives it a moment. */
const FETCH_PATIENCE_MS = 3000;

export interface AttachmentOptions {
  folder: string;
  target: StoredTarget;
  store: Store;
  changes: Changes;
  hasClients: () => boolean;
  log: (error: unknown) => void;
}

export class Attachment {
  readonly target: StoredTarget;
  readonly framework: Framework;
  readonly names: Names;
  readonly lists: Lists;
  private readonly files = new FileServer(
    () => this.framework.connection.leader,
    (error) => this.options.log(error),
  );

  constructor(private readonly options: AttachmentOptions) {
    const { target, store, changes, hasClients } = options;
    this.target = target;
    this.framework = new Framework({
      name: target.framework,
      label: target.cluster,
      mark: shortHash(`${hostname()}\n${options.folder}`),
      connection: target.connection,
      store,
      changes,
      files: this.files,
      hasClients,
      onSubscribed: () => this.save({ frameworkId: store.state.frameworkId }),
    });
    this.names = new Names(this.framework);
    this.lists = new Lists(this.framework);
    void changes
      .until(() => this.framework.closed || this.framework.cluster.loaded)
      .then(() => this.framework.closed || this.save({}));
  }

  /** The folder of a daemon whose framework, of our name, is on this very cluster. */
  async findOtherSpelling(): Promise<string | undefined> {
    const others = namesakes(this.options.folder, this.target.framework);
    if (others.length === 0) return undefined;
    const { cluster, changes } = this.framework;
    await changes.within(SPELLING_PATIENCE_MS, () => cluster.phase !== 'loading');
    return others.find(({ frameworkId = '' }) => cluster.state.frameworks.get(frameworkId)?.removed === false)?.folder;
  }

  async close(): Promise<void> {
    await this.framework.changes.within(
      FETCH_PATIENCE_MS,
      () => !this.files.busy || !this.framework.subscription.driver,
    );
    this.files.close();
    await this.framework.close();
  }

  /** Settings are kept only once they have reached the cluster. */
  private save(learned: Partial<StoredTarget>): void {
    try {
      storeTarget(this.options.folder, Object.assign(this.target, learned));
    } catch (error) {
      this.options.log(error);
    }
  }
}
