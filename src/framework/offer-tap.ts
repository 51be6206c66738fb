// Tells the master whether we want offers, and from which hosts, with as few calls as that takes.
import type { SchedulerDriver } from '../client/scheduler-driver.js';
import type { MasterInfo, scheduler } from '../generated/types.js';

/** A revive makes the master offer the whole cluster again, so many wishes at once share one. */
const REVIVE_SPACING_MS = 1000;
const RETRY_MS = 1000;

export interface OfferWish {
  wanted: boolean;
  /** Set when only these hosts are of use. */
  hosts?: string[];
}

function onlyHosts(hosts: string[], roles: string[]): scheduler.OfferConstraints {
  const groups = hosts.map((value) => ({
    attribute_constraints: [
      { selector: { pseudoattribute_type: 'HOSTNAME' as const }, predicate: { text_equals: { value } } },
    ],
  }));
  return { role_constraints: hosts.length > 0 ? Object.fromEntries(roles.map((role) => [role, { groups }])) : {} };
}

const hasOfferConstraints = (master: MasterInfo | undefined): boolean =>
  (master?.version ?? '').localeCompare('1.11', 'en', { numeric: true }) >= 0;

export class OfferTap {
  private driver: SchedulerDriver | undefined;
  private constraintsWork = false;
  /** What the master was last told. Undefined after a call whose fate is unknown. */
  private told: { open: boolean; hosts: string } | undefined;
  private filtered = false;
  private wishIsNew = false;
  private revivedAt = 0;
  private busy = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly wish: () => OfferWish,
    private readonly roles: () => string[],
  ) {}

  connect(driver: SchedulerDriver, master: MasterInfo | undefined): void {
    // A new driver subscribes suppressed. One that comes back restates what it last sent, or tried to.
    this.told = driver === this.driver ? undefined : { open: false, hosts: '' };
    this.driver = driver;
    this.constraintsWork = hasOfferConstraints(master);
    this.update();
  }

  /** For when something else has told the master what we want. */
  forgetTold(): void {
    this.told = undefined;
    this.update();
  }

  noteFilter(): void {
    this.filtered = true;
  }

  /** Somebody wants offers who did not before, so what was declined with a filter is of interest again. */
  renewWish(): void {
    this.wishIsNew = true;
    this.update();
  }

  update(): void {
    const { driver } = this;
    if (this.busy || !driver?.connected) return;
    const call = this.nextCall(driver);
    if (!call) return;
    this.busy = true;
    call.then(
      () => this.updateAfter(0),
      () => {
        this.told = undefined;
        this.updateAfter(RETRY_MS);
      },
    );
  }

  private updateAfter(ms: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.busy = false;
      this.update();
    }, ms).unref();
  }

  private nextCall(driver: SchedulerDriver): Promise<void> | undefined {
    const { wanted, hosts = [] } = this.wish();
    const narrowed = wanted && this.constraintsWork ? hosts.toSorted() : [];
    const before = this.told;
    if (!wanted) {
      this.told = { open: false, hosts: before?.hosts ?? '?' };
      return before?.open === false ? undefined : driver.suppress();
    }
    if (this.constraintsWork && before?.hosts !== narrowed.join()) {
      this.told = { open: false, hosts: narrowed.join() };
      return driver.updateFramework({ offerConstraints: onlyHosts(narrowed, this.roles()) });
    }
    if (before?.open && !(this.wishIsNew && this.filtered)) {
      this.wishIsNew = false;
      return undefined;
    }
    const wait = before?.open ? this.revivedAt + REVIVE_SPACING_MS - Date.now() : 0;
    if (wait > 0) {
      this.updateAfter(wait);
      return undefined;
    }
    this.told = { open: true, hosts: narrowed.join() };
    this.filtered = this.wishIsNew = false;
    this.revivedAt = Date.now();
    return driver.revive();
  }
}
