// Every list. One line here registers a new one.
export { agents } from './agents.js';
export { events } from './events.js';
export { executors } from './executors.js';
export { frameworks } from './frameworks.js';
export { jobs } from './jobs.js';
export { losses } from './losses.js';
export { maintenance } from './maintenance.js';
export { messages } from './messages.js';
export { offers } from './offers.js';
export { preemptions } from './preemptions.js';
export { reservations } from './reservations.js';
export { roles } from './roles.js';
export { tasks } from './tasks.js';
export { top } from './top.js';
export { volumes } from './volumes.js';
