// How the built-in executor starts: what the daemon and the executor must agree on.

export const EXECUTOR_FILE = 'mesos-ts-executor.cjs';

/** The archive of a Node.js for agents that have none, without its extension. */
export const RUNTIME_FILE = 'mesos-ts-runtime';

/** Where our own archive unpacks. It holds `node`, its `loader` and `lib/`, so it needs nothing of the image. */
export const RUNTIME_FOLDER = '.mesos-ts-runtime';

/** The executor gives its first update this label if it runs on a fitting Node.js that it did not bring. */
export const OWN_NODE_LABEL = 'mesos-ts-own-node';

/** Set by the start script in that case. */
export const OWN_NODE_VARIABLE = 'MESOS_TS_OWN_NODE';

/** The start script moves variables that would steer Node.js behind this prefix, and the task gets them back. */
export const HIDDEN_PREFIX = 'MESOS_TS_HIDDEN_';
