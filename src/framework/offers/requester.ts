// Tells the master whether we want offers, and from which hosts, with as few calls as that takes.
import type { SchedulerDriver } from '../../client/scheduler/driver.js';
import type { MasterInfo, scheduler } from '../../generated/types.js';
import type { CallType } from '../refusals.js';
import type { Subscription } from '../subscription.js';

/** A revive makes the master offer the whole cluster again, so many wishes at once share one. */
const REVIVE_SPACING_MS = 1000;
/** For a call that got no answer. One that was refused has a backoff of its own. */
const RETRY_MS = 200;

export interface WantedOffers {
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

export class OfferRequester {
  private driver: SchedulerDriver | undefined;
  private constraintsWork = false;
  /** What the master was last told. Each is undefined after a call that failed. */
  private told: { open?: boolean; hosts?: string } = {};
  private filtered = false;
  private wantedAfresh = false;
  private revivedAt = 0;
  private busy = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly subscription: Pick<Subscription, 'refusals' | 'updateFramework'>,
    private readonly wantedOffers: () => WantedOffers,
    private readonly roles: () => string[],
    private readonly onSettled: () => void,
  ) {}

  /** Whether the master has taken the call that opened or closed the offers last. */
  get settled(): boolean {
    return !this.busy && this.told.open !== undefined;
  }

  /** Whether the master would keep to a list of hosts. */
  get canNarrow(): boolean {
    return this.constraintsWork && !this.subscription.refusals.of('UPDATE_FRAMEWORK');
  }

  connect(driver: SchedulerDriver, master: MasterInfo | undefined): void {
    // A new driver subscribes suppressed. One that comes back restates what it last sent, or tried to.
    this.told = driver === this.driver ? { hosts: this.told.hosts } : { open: false, hosts: '' };
    this.driver = driver;
    this.constraintsWork = hasOfferConstraints(master);
    this.update();
  }

  /** For when something else has told the master what we want. */
  forgetTold(): void {
    this.told = {};
    this.update();
  }

  noteFilter(): void {
    this.filtered = true;
  }

  /** Somebody wants offers who did not before, so what was declined with a filter is of interest again. */
  wantAfresh(): void {
    this.wantedAfresh = true;
    this.update();
  }

  update(): void {
    const { driver } = this;
    if (this.busy || !driver?.connected) return;
    const call = this.nextCall(driver);
    if (!call) return;
    this.busy = true;
    const rest = (ms: number): void =>
      this.after(ms, () => {
        this.busy = false;
        this.onSettled();
      });
    call.then(
      () => rest(0),
      () => rest(RETRY_MS),
    );
  }

  private after(ms: number, first?: () => void): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      first?.();
      this.update();
    }, ms).unref();
  }

  /** If it must wait, this looks again then. */
  private mustWait(call: CallType, spacingMs = 0): boolean {
    const ms = Math.max(spacingMs, this.subscription.refusals.waitMs(call));
    if (ms > 0) this.after(ms);
    return ms > 0;
  }

  private nextCall(driver: SchedulerDriver): Promise<void> | undefined {
    const { wanted, hosts = [] } = this.wantedOffers();
    const { told } = this;
    if (!wanted)
      return told.open === false || this.mustWait('SUPPRESS') ? undefined : this.tell('open', false, driver.suppress());

    // Constraints only spare the master some offers, so while they are refused we go on without them.
    const narrowed = hosts.toSorted();
    if (this.constraintsWork && told.hosts !== narrowed.join() && !this.mustWait('UPDATE_FRAMEWORK')) {
      const update = { offerConstraints: onlyHosts(narrowed, this.roles()) };
      told.open = undefined;
      return this.tell('hosts', narrowed.join(), this.subscription.updateFramework(driver, update));
    }
    if (told.open && !(this.wantedAfresh && this.filtered)) {
      this.wantedAfresh = false;
      return undefined;
    }
    if (this.mustWait('REVIVE', told.open ? this.revivedAt + REVIVE_SPACING_MS - Date.now() : 0)) return undefined;
    this.filtered = this.wantedAfresh = false;
    this.revivedAt = Date.now();
    return this.tell('open', true, driver.revive());
  }

  private async tell<Key extends 'open' | 'hosts'>(
    key: Key,
    value: OfferRequester['told'][Key],
    call: Promise<void>,
  ): Promise<void> {
    const { told } = this;
    told[key] = undefined;
    await call;
    told[key] = value;
  }
}
