// Subscribing throws out whichever scheduler is connected. A label tells whether that would be another one, or only
// our own connection that the master has not yet found dead.
import type { OperatorClient } from '../client/operator-client.js';
import type { FrameworkInfo } from '../generated/types.js';

const KEY = 'mesos-ts.daemon';
const PATIENCE_MS = 3000;

export class Ownership {
  /** `mark` stays the same when the daemon restarts, and differs from every other daemon's. */
  constructor(
    private readonly operator: OperatorClient,
    private readonly mark: string,
  ) {}

  marked(labels: FrameworkInfo['labels']): FrameworkInfo['labels'] {
    return { labels: [...(labels?.labels ?? []).filter(({ key }) => key !== KEY), { key: KEY, value: this.mark }] };
  }

  /** False if the master does not say: a closed operator API must not keep us from our tasks. */
  async isAnothers(frameworkId: string): Promise<boolean> {
    const response = await this.operator
      .call({ type: 'GET_FRAMEWORKS' }, { signal: AbortSignal.timeout(PATIENCE_MS) })
      .catch(() => undefined);
    const found = response?.get_frameworks?.frameworks?.find((each) => each.framework_info.id?.value === frameworkId);
    const labels = found?.framework_info.labels?.labels ?? [];
    return found?.connected === true && !labels.some(({ key, value }) => key === KEY && value === this.mark);
  }
}
