// What the master holds about our framework: who is connected to it, and under which principal.
import type { MasterConnection } from '../client/connection.js';
import type { OperatorClient } from '../client/operator-client.js';
import type { FrameworkInfo, master } from '../generated/types.js';

const KEY = 'mesos-ts.daemon';
const PATIENCE_MS = 3000;

export class Ownership {
  private known: { frameworkId: string; principal: string | undefined } | undefined;

  /** `mark` stays the same when the daemon restarts, and differs from every other daemon's. */
  constructor(
    private readonly connection: MasterConnection,
    private readonly operator: OperatorClient,
    private readonly mark: string,
  ) {}

  marked(labels: FrameworkInfo['labels']): FrameworkInfo['labels'] {
    return { labels: [...(labels?.labels ?? []).filter(({ key }) => key !== KEY), { key: KEY, value: this.mark }] };
  }

  /**
   * Subscribing throws out whichever scheduler is connected. The label tells whether that would be another one, or only
   * our own connection that the master has not yet found dead. False if the master does not say: a closed operator API
   * must not keep us from our tasks.
   */
  async isAnothers(frameworkId: string): Promise<boolean> {
    const found = await this.listed(frameworkId);
    const labels = found?.framework_info.labels?.labels ?? [];
    return found?.connected === true && !labels.some(({ key, value }) => key === KEY && value === this.mark);
  }

  /** With only an Authorization header, the master alone knows who we are. Failing that, a Basic user is the likeliest. */
  async principal(frameworkId: string | undefined): Promise<string | undefined> {
    const given = await this.connection.principal();
    if (given !== undefined || frameworkId === undefined) return given ?? this.connection.basicUser;
    if (this.known?.frameworkId !== frameworkId) {
      const found = await this.listed(frameworkId);
      if (!found) return this.connection.basicUser;
      this.known = { frameworkId, principal: found.framework_info.principal };
    }
    return this.known.principal;
  }

  private async listed(frameworkId: string): Promise<master.Response.GetFrameworks.Framework | undefined> {
    const response = await this.operator
      .call({ type: 'GET_FRAMEWORKS' }, { signal: AbortSignal.timeout(PATIENCE_MS) })
      .catch(() => undefined);
    return response?.get_frameworks?.frameworks?.find((each) => each.framework_info.id?.value === frameworkId);
  }
}
