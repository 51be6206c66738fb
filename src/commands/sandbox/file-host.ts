import type { DaemonClient } from '../../rpc/daemon-client.js';
import type { FileHost } from '../../rpc/file-host.js';

/** The readers are loaded when they are first needed, so that the UI starts without them. */
export const fileHost = (daemon: DaemonClient): FileHost => ({
  followLogs: async (...args) => (await import('./follow-logs.js')).followLogs(daemon, ...args),
  listFiles: async (...args) => (await import('./browsing.js')).listFiles(daemon, ...args),
  download: async (...args) => (await import('./browsing.js')).download(daemon, ...args),
});
