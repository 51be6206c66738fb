// The handler of every action, under the action's name.
export { accept } from './accept.js';
export { agent } from './agents.js';
export { call } from './call.js';
export { dryRun } from './dry-run.js';
export { cancel, restart, retry, scale } from './job-control.js';
export { submit } from './jobs.js';
export { kill } from './kill.js';
export { stop, teardown } from './lifecycle.js';
export { maintenance } from './maintenance.js';
export { broadcast, message } from './messages.js';
export { decline, offers, revive, suppress } from './offers.js';
export { run } from './one-off.js';
export { removeQuota, setQuota } from './quota.js';
export { createVolume, destroyVolume, reserve, unreserve } from './reservations.js';
export { resize } from './resize.js';
export { answerPreemption, reconcile, shutdown } from './scheduler-calls.js';
export { start } from './start.js';
export { stdin } from './stdin.js';
