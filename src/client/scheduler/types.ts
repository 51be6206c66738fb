import type {
  FrameworkInfo,
  InverseOffer,
  MasterInfo,
  Offer,
  OperationStatus,
  scheduler,
  TaskStatus,
} from '../../generated/types.js';
import type { MesosError } from '../../util/errors.js';

/** @internal */
export type OnAnswer = (call: scheduler.Call.Type, refusal?: MesosError) => void;

export interface SchedulerOptions {
  /**
   * By default the user is the local one, the role is `*`, the principal is the credential's, and the capabilities
   * are MULTI_ROLE, RESERVATION_REFINEMENT, PARTITION_AWARE and TASK_KILLING_STATE. Give `id` to resume a framework.
   * Without a `failover_timeout`, Mesos removes the framework and kills its tasks as soon as the connection breaks.
   */
  framework: Partial<FrameworkInfo> & Pick<FrameworkInfo, 'name'>;
  /** `auto`, the default, acknowledges an update once its handlers have finished. */
  acknowledge?: 'auto' | 'manual';
  /** Whether to ask after each reconnection about every task that has not ended, until each has answered. Default: yes. */
  reconcile?: boolean;
  /** Starts with no offers, until `revive`. */
  suppressed?: boolean;
  /** @internal Reads events with `decodeLean`. */
  lean?: boolean;
  /** @internal Runs before each attempt to subscribe. What it throws counts as the master's answer. */
  beforeSubscribing?: () => Promise<void>;
  /**
   * @internal Hears of each call that is taken, or that is answered with a refusal. Whoever listens must send refused
   * calls again, because the driver then keeps its subscription through them.
   */
  onAnswer?: OnAnswer;
  /** Aborts the driver. */
  signal?: AbortSignal;
}

export interface ExecutorAddress {
  agentId: string;
  executorId: string;
}

export interface ExecutorMessage extends ExecutorAddress {
  data: Uint8Array;
}

export interface ExecutorExit extends ExecutorAddress {
  /** A wait status: 1792 is exit code 7. A custom executor reports a clean exit too. */
  status?: number;
}

export interface TaskAddress {
  taskId: string;
  agentId?: string;
}

export interface OperationAddress {
  operationId: string;
  agentId?: string;
  resourceProviderId?: string;
}

export interface OfferFilter {
  /** How long what is left is not offered again. Mesos's default is five seconds. */
  refuseMs?: number;
}

/** What is not given stays as it was. */
export interface FrameworkUpdate {
  framework?: Partial<FrameworkInfo>;
  /** All roles, none, or the listed ones. */
  suppressed?: boolean | string[];
  /** `{}` removes them. */
  offerConstraints?: scheduler.OfferConstraints;
}

/** Events come one at a time and in order: the next waits for an async handler. A handler that throws aborts the driver. */
export interface SchedulerEvents {
  registered: [frameworkId: string, master?: MasterInfo];
  reregistered: [frameworkId: string, master?: MasterInfo];
  /** The subscription broke, or an attempt at one failed. All offers are void, and the driver will try again. */
  disconnected: [error: MesosError];
  offers: [offers: Offer[]];
  offerRescinded: [offerId: string];
  inverseOffers: [inverseOffers: InverseOffer[]];
  inverseOfferRescinded: [inverseOfferId: string];
  statusUpdate: [status: TaskStatus];
  operationUpdate: [status: OperationStatus];
  frameworkMessage: [message: ExecutorMessage];
  agentLost: [agentId: string];
  executorLost: [exit: ExecutorExit];
  /** The master has ended the subscription for good, in these words. The driver aborts. */
  error: [error: MesosError];
}
