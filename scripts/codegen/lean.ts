// How `decodeLean` differs from `decode`. The daemon reads its two event streams that way.

/** Skipped, because the daemon never reads them. */
export const UNREAD_FIELDS = new Set([
  'ContainerStatus.network_infos',
  'Task.status_update_uuid',
  'master.Response.GetAgents.Agent.capabilities',
  'master.Response.GetAgents.Agent.offered_resources',
  'master.Response.GetAgents.Agent.registered_time',
]);

/**
 * These repeat all over a cluster, so those with the same bytes are one object. Add none whose byte fields are commonly
 * set, because each keeps a chunk of the stream alive.
 */
export const SHARED_TYPES = new Set([
  'Attribute',
  'DomainInfo',
  'FrameworkID',
  'Labels',
  'Resource',
  'Resource.AllocationInfo',
  'Value.Range',
]);

/** The same for strings. */
export const SHARED_STRINGS = new Set([
  'Attribute.name',
  'Resource.name',
  'TaskStatus.message',
  'URL.path',
  'URL.scheme',
  'master.Response.GetAgents.Agent.version',
]);
