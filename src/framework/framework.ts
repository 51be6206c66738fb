// Our framework: the parts, and which event goes to which.
import { MasterConnection } from '../client/connection.js';
import { OperatorClient } from '../client/operator-client.js';
import type { SchedulerDriver } from '../client/scheduler/driver.js';
import type { AgentChange } from '../cluster/agents.js';
import { ClusterState } from '../cluster/cluster-state.js';
import { ClusterWatch } from '../cluster/cluster-watch.js';
import type { AgentRecord } from '../cluster/records.js';
import { agentRow } from '../cluster/rows.js';
import type { TaskRecord } from '../cluster/task-record.js';
import type { MasterInfo, TaskStatus } from '../generated/types.js';
import type { ConnectionOptions } from '../mesos/connection.js';
import { exitCodeOfWaitStatus } from '../mesos/exit-codes.js';
import type { Changes } from '../util/changes.js';
import type { AgentRow } from '../views/agents.js';
import type { JobRow } from '../views/jobs.js';
import type { Reason } from '../views/reasons.js';
import type { TaskRow } from '../views/tasks.js';
import { describeHold } from './jobs/holds.js';
import { findObstacles, type Obstacles } from './jobs/obstacles.js';
import { jobRow } from './jobs/row.js';
import { Supervisor } from './jobs/supervisor.js';
import { describeGivingUp, type WaitReason } from './jobs/wait-reason.js';
import { OfferPolicy } from './offers/policy.js';
import { Ownership } from './ownership.js';
import type { PlacementRequest } from './placement/place.js';
import { executorKey, hasLiveWork, isOwn, jobNameOf, type Job, type OwnTask, type State } from './state/state.js';
import type { Store } from './store.js';
import { Subscription } from './subscription.js';
import { Killer } from './tasks/killer.js';
import { LaunchBuilder, type FileHost } from './tasks/launch-builder.js';
import { LaunchSender } from './tasks/launch-sender.js';
import { Launcher } from './tasks/launcher.js';
import { Messenger } from './tasks/messenger.js';
import { Preemptions } from './tasks/preemptions.js';
import { Reconciler } from './tasks/reconciler.js';
import { taskRow } from './tasks/row.js';
import { RuntimeSupply } from './tasks/runtime-supply.js';
import { UpdateIntake } from './tasks/update-intake.js';
import { JobSurveys } from './waits/job-surveys.js';

const TICK_MS = 1000;

export interface FrameworkOptions {
  name: string;
  /** The cluster's address, fit to show. */
  label: string;
  /** Tells this daemon, and its restarts, from any other. */
  mark: string;
  connection: ConnectionOptions;
  store: Store;
  changes: Changes;
  files: FileHost;
  hasClients(): boolean;
  onSubscribed(): void;
}

export class Framework {
  readonly store: Store;
  readonly state: State;
  readonly changes: Changes;
  readonly connection: MasterConnection;
  readonly cluster: ClusterWatch;
  readonly ownership: Ownership;
  readonly subscription: Subscription;
  readonly launcher: Launcher;
  readonly offers: OfferPolicy;
  readonly reconciler: Reconciler;
  readonly preemptions: Preemptions;
  readonly messenger: Messenger;
  readonly surveys: JobSurveys;
  closed = false;
  private readonly supervisor: Supervisor;
  private readonly killer: Killer;
  private readonly runtimes: RuntimeSupply;
  private readonly intake: UpdateIntake;
  private readonly ticker = setInterval(() => this.tick(), TICK_MS);
  private readonly listening: (() => void)[];
  private seen = { killsAsked: 0, instancesQueued: 0, readyJobs: 0, relayedSeq: 0 };

  constructor(readonly options: FrameworkOptions) {
    const { store, changes, files } = options;
    this.store = store;
    const state = (this.state = store.state);
    this.changes = changes;
    this.connection = new MasterConnection(options.connection);
    const operator = new OperatorClient(this.connection);
    const known = new ClusterState({
      onAgentChanged: (change, agent) => this.onAgentChanged(change, agent),
      tasksOn: (id) => state.liveByAgent.get(id) ?? [],
      factsOf: ({ frameworkId, id }) => {
        const task = frameworkId === state.frameworkId ? state.tasks.get(id) : undefined;
        return task && { job: jobNameOf(task), attempt: task.attempt, record: task };
      },
    });
    this.cluster = new ClusterWatch(operator, known, changes, () => options.hasClients() || hasLiveWork(state));
    this.ownership = new Ownership(this.connection, operator, options.mark);
    const subscription = (this.subscription = new Subscription(
      this.connection,
      options.name,
      this.ownership,
      store,
      changes,
      {
        wire: (driver) => this.wire(driver),
        connected: (master) => this.onConnected(master),
        disconnected: () => this.onDisconnected(),
      },
    ));
    const runtimes = (this.runtimes = new RuntimeSupply(store, files));
    const sender = new LaunchSender(store, subscription, new LaunchBuilder(store, files, runtimes), (tasks) =>
      this.reconciler.ask(tasks),
    );
    this.reconciler = new Reconciler(store, subscription, sender.unsettled);
    this.killer = new Killer(store, subscription, sender.unsettled);
    this.preemptions = new Preemptions(store, subscription, changes);
    this.supervisor = new Supervisor(store, {
      unconfirmed: () => (subscription.driver ? this.reconciler.unanswered : undefined),
      obstaclesOf: (job) => this.obstaclesOf(job),
    });
    this.launcher = new Launcher(
      store,
      known.agents.byId,
      sender,
      subscription.refusals,
      this.preemptions,
      runtimes,
      this.supervisor,
    );
    this.offers = new OfferPolicy(store, subscription, this.cluster, this.launcher, changes);
    this.surveys = new JobSurveys(store, this.cluster, changes, (job) => this.placementWanted(job));
    this.messenger = new Messenger(store, subscription);
    this.intake = new UpdateIntake(store, known, files, runtimes, sender.doubted, (...update) =>
      this.onUpdate(...update),
    );

    this.seen.relayedSeq = store.storedSeq;
    this.listening = [
      store.observe({ onStored: () => this.relayEvents(), onTaskEnded: (task) => this.onTaskEnded(task) }),
      changes.listen(() => this.followIntents()),
    ];
  }

  hostnameOf(task: TaskRecord): string | undefined {
    return (isOwn(task) ? task.hostname : undefined) ?? this.cluster.state.agents.byId.get(task.agentId)?.hostname;
  }

  frameworkNameOf(task: TaskRecord): string {
    return isOwn(task)
      ? (this.state.adopted?.name ?? this.options.name)
      : this.cluster.state.frameworkName(task.frameworkId);
  }

  tasksOn(agent: AgentRecord): readonly TaskRecord[] {
    const isListed = this.cluster.loaded && (!agent.recovered || agent.tasks.length > 0);
    return isListed ? agent.tasks : (this.state.liveByAgent.get(agent.id) ?? []);
  }

  readonly taskRow = (task: TaskRecord): TaskRow => taskRow(task, this.hostnameOf(task), this.frameworkNameOf(task));

  readonly agentRow = (agent: AgentRecord): AgentRow => agentRow(agent, this.tasksOn(agent));

  readonly jobRow = (job: Job): JobRow => jobRow(job, this.waitReason(job));

  waitReason(job: Job): WaitReason | undefined {
    const seen = this.launcher.waitReason(job);
    return seen && this.surveys.deepen(job, seen);
  }

  /** All but lack of room that keeps the job's instances from starting or its rollout from going on. */
  holdsOf(job: Job): Reason[] {
    return this.supervisor.planOf(job, Date.now()).holds().map(describeHold);
  }

  /** Whether what we know of the job's running tasks has the master's word. */
  isCurrent(job: Job): boolean {
    return this.supervisor.unsureJobs()?.has(job) === false;
  }

  /** Undefined if no instance wants a place now. */
  placementWanted(job: Job): PlacementRequest | undefined {
    return this.launcher.placementWanted(job, this.offers.facts(), Date.now());
  }

  /** Leaves the framework and its tasks as they are. */
  async close(): Promise<void> {
    this.closed = true;
    clearInterval(this.ticker);
    for (const stop of this.listening) stop();
    this.cluster.close();
    this.messenger.close();
    await this.subscription.stop();
    await this.connection.close();
  }

  private obstaclesOf(job: Job): Obstacles | undefined {
    const { state, store, cluster } = this;
    const request = this.placementWanted(job);
    const refused = this.launcher.refusalOf(job) ?? this.subscription.refusals.of('REVIVE');
    if (!request || refused || state.paused || store.journal.failure) return undefined;
    return findObstacles(job, request, { state, agents: cluster.state.agents.byId, roles: store.settings.roles });
  }

  private wire(driver: SchedulerDriver): void {
    driver
      .on('statusUpdate', (status) => this.intake.receive(driver, status))
      .on('offers', (offers) => this.offers.receive(offers))
      .on('offerRescinded', (id) => this.offers.pool.rescind(id))
      .on('inverseOffers', (offers) => offers.forEach((offer) => this.preemptions.receive(offer)))
      .on('inverseOfferRescinded', (id) => this.preemptions.rescind(id))
      .on('operationUpdate', (status) => void driver.acknowledgeOperation(status).catch(() => {}))
      .on('frameworkMessage', ({ agentId, executorId, data }) => this.messenger.receive(agentId, executorId, data))
      .on('agentLost', (id) => this.cluster.state.agents.markLost(id, 'unreachable', Date.now()))
      .on('executorLost', ({ agentId, executorId, status }) => this.onExecutorLost(agentId, executorId, status));
  }

  private onConnected(master: MasterInfo | undefined): void {
    this.cluster.state.agents.announcing ||= this.cluster.phase !== 'loading';
    // After an absence, offers may come before the first tick.
    this.giveUpOverdue(Date.now());
    this.supervisor.onSubscribed(Date.now());
    this.reconciler.askAboutAll();
    this.killer.forgetSent();
    this.killer.sendDue();
    this.preemptions.onConnected();
    if (this.subscription.driver) this.offers.requester.connect(this.subscription.driver, master);
    this.options.onSubscribed();
  }

  private onDisconnected(): void {
    this.offers.pool.clear();
    this.preemptions.onDisconnected();
  }

  private onUpdate(task: OwnTask, status: TaskStatus, changed: boolean): void {
    this.reconciler.heardOf(task, status.state);
    if (task.state === 'TASK_GONE_BY_OPERATOR' && status.state === 'TASK_RUNNING') {
      // It was written off too soon.
      this.subscription.driver?.kill(task.id, { agentId: task.agentId }).catch(() => {});
    }
    this.supervisor.onTaskChanged(task);
    // Somebody may be waiting for the answer, even if it is no news.
    if (!changed) return this.changes.wake();
    if (task.reason !== undefined && !task.ended) this.preemptions.onTaskChanged(task);
    if (task.reason === 'REASON_AGENT_REREGISTERED' && this.cluster.phase !== 'live')
      this.cluster.state.agents.markBack(task.agentId, Date.now());
  }

  private onTaskEnded(task: OwnTask): void {
    this.options.files.release(task.id);
    if (!task.heard) this.runtimes.forget(task);
    this.reconciler.unanswered.delete(task);
    this.messenger.onTaskEnded(task);
    if (task.reason !== undefined) this.preemptions.onTaskChanged(task);
  }

  private onExecutorLost(agentId: string, executorId: string, status: number | undefined): void {
    const key = executorKey(agentId, executorId);
    if (this.state.sharedExecutors.has(key)) this.store.record({ kind: 'executor', key });
    // The built-in executor leaves with each task, which is no news.
    if (status === 0 && this.state.tasks.get(executorId)?.executor === 'built-in') return;
    const known = status !== undefined && status >= 0;
    this.store.note({
      type: 'executor_lost',
      executor_id: executorId,
      agent_id: agentId,
      hostname: this.cluster.state.agents.byId.get(agentId)?.hostname ?? null,
      status: known ? status : null,
      exit_code: known ? exitCodeOfWaitStatus(status) : null,
    });
  }

  private onAgentChanged(type: AgentChange, agent: AgentRecord): void {
    const tasks = this.state.liveByAgent.get(agent.id) ?? [];
    agent.hostname ??= tasks[0]?.hostname;
    this.store.note({ type, ...this.agentRow(agent), agent_id: agent.id, task_ids: tasks.map((task) => task.id) });
    if (type === 'agent_back') this.reconciler.ask(tasks);
    this.reconciler.onAgentChanged(agent);
  }

  /** Our events belong in the whole cluster's too. Task updates get there from the operator stream, while it runs. */
  private relayEvents(): void {
    const { relayedSeq } = this.seen;
    this.seen.relayedSeq = this.store.storedSeq;
    for (const event of this.state.events.between(relayedSeq, this.store.storedSeq)) {
      if (event.type === 'task_update' && this.cluster.phase === 'live') continue;
      const { seq: _seq, time, ...body } = event;
      this.cluster.state.events.add(Date.parse(time), body);
    }
  }

  /** The reducer only notes what is to be done. This is where it starts. */
  private followIntents(): void {
    this.supervisor.followChanges(Date.now());
    const { killsAsked, instancesQueued } = this.state;
    if (killsAsked !== this.seen.killsAsked) this.killer.sendDue();
    if (instancesQueued !== this.seen.instancesQueued || this.runtimes.takeOpening(Date.now())) this.lookForOffers();
    Object.assign(this.seen, { killsAsked, instancesQueued });
    this.offers.requester.update();
  }

  private lookForOffers(): void {
    this.offers.placeWaitingJobs();
    this.seen.readyJobs = this.launcher.readyJobs().length;
    if (this.seen.readyJobs > 0) this.offers.requester.wantAfresh();
  }

  private giveUpOverdue(now: number): void {
    for (const job of this.state.waitingJobs) {
      if (job.giveUpAt !== undefined && now > job.giveUpAt && job.instances[0]?.failures === 0) {
        const reason = this.waitReason(job);
        this.store.record({ kind: 'cancel', job: job.key, failure: reason && describeGivingUp(reason) });
      }
    }
  }

  private tick(): void {
    const now = Date.now();
    this.giveUpOverdue(now);
    if (!this.subscription.driver) return;
    const { refusals } = this.subscription;
    refusals.tick(now);
    if (refusals.waitMs('RECONCILE', now) === 0) this.reconciler.tick(now);
    this.supervisor.tick(now);
    this.killer.sendDue();
    this.preemptions.tick(now);
    if (this.state.waitingJobs.size === 0) return;
    if (this.options.hasClients()) this.surveys.tick();
    // A retry's wait may be over, or what a job waits for may have changed.
    const readyJobs = this.launcher.readyJobs().length;
    if (readyJobs > this.seen.readyJobs) this.lookForOffers();
    else this.offers.placeWaitingJobs();
    this.seen.readyJobs = readyJobs;
    this.changes.notify();
  }
}
