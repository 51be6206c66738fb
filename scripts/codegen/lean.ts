// How `decodeLean` differs from `decode`. The daemon reads its two event streams that way.

/** Skipped, because the daemon never reads them. */
export const UNREAD_FIELDS = new Set([
  'ContainerStatus.network_infos',
  'Task.status_update_uuid',
  'master.Response.GetAgents.Agent.capabilities',
  'master.Response.GetAgents.Agent.offered_resources',
  'master.Response.GetAgents.Agent.registered_time',
]);

/** A list of these is decoded once, and shared by all the messages that have the same bytes. They hold no byte fields. */
export const SHARED_LISTS = new Set(['Resource', 'Attribute']);
