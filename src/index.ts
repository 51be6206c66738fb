// The library. See docs/library.md.

// Every message of the Mesos v1 APIs, in the shape of Mesos's own JSON.
export type * from './generated/mesos-types.js';

export { MesosError, type ErrorCode } from './util/errors.js';

// Drivers and clients.
export { AgentClient, agentUrl } from './client/agent-client.js';
export { MasterConnection } from './client/connection.js';
export type { DriverResult, DriverStatus } from './client/emitter.js';
export { ExecutorDriver } from './client/executor/driver.js';
export type { ExecutorDriverOptions, ExecutorEvents, StatusDetails } from './client/executor/driver.js';
export { OperatorClient } from './client/operator-client.js';
export { SchedulerDriver } from './client/scheduler/driver.js';
export type * from './client/scheduler/types.js';
export type { ConnectionOptions, CredentialSource, TlsOptions } from './mesos/connection.js';

// Resources and task states.
export { cutResources, type Cut, type Demand } from './mesos/resource-cut.js';
export { formatResources, summarizeResources, type ResourceSummary } from './mesos/resource-summary.js';
export { parseResources } from './mesos/resource-text.js';
export { addResources, containsResources, subtractResources } from './mesos/resources.js';
export { isFinalState } from './mesos/task-states.js';

// Jobs.
export { decodeJob, encodeJob } from './job/encoding.js';
export type {
  ConstraintOperator,
  JobConstraint,
  JobContainer,
  JobExecutor,
  JobFetch,
  JobHealthCheck,
  JobMount,
  JobPort,
  JobSidecar,
  JobSpec,
  JobVolume,
} from './job/spec.js';

// Messages.
export { broadcast, toTypedArray, type BroadcastOptions, type BroadcastResult } from './messages/broadcast.js';
export { isChannelFrame, MessageChannel } from './messages/channel.js';
export type {
  MessageChannelOptions,
  MessageLabels,
  MessageSource,
  ReceivedFile,
  ReceivedMessage,
  SendOptions,
} from './messages/channel.js';
export { channelToExecutor, channelToScheduler, type ChannelOptions } from './messages/driver-channels.js';

// The local cluster, for tests.
export { startLocalCluster } from './local/cluster.js';
export type { LocalCluster, Outage } from './local/local-cluster.js';
export type { LocalClusterOptions } from './local/settings.js';
