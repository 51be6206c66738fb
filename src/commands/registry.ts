// Every command. The build splits at each `import()`, so a command costs nothing until it is asked for.
// `status` and `inspect` are what scripts poll, so they are in the first file that loads.
import type { CommandEntry, Commands } from './core/cli.js';
import * as inspect from './inspect.js';
import * as status from './status.js';

const group =
  (name: string) =>
  (summary: string, load: CommandEntry['load']): CommandEntry => ({ group: name, summary, load });

const LOOK = 'Look at the cluster';
const look = group(LOOK);
const work = group('Run tasks and jobs');
const framework = group('Drive the framework');
const operate = group('Operate the cluster');
const setUp = group('Set up');

const offers = () => import('./offers.js');
const messages = () => import('./message/index.js');
const jobControl = () => import('./job-control.js');
const lifecycle = () => import('./lifecycle.js');
const schedulerCalls = () => import('./scheduler-calls.js');
const reservations = () => import('./reservations.js');

const OWN_COMMANDS: Record<string, CommandEntry> = {
  ui: look('Open the terminal UI', () => import('./ui/index.js')),
  status: look('Show the connection, and what the framework holds', async () => status),
  overview: look('Show the whole cluster at a glance', () => import('./overview.js')),
  inspect: look('Show one thing in detail', async () => inspect),
  top: look('Show the cpu and memory that tasks really use', () => import('./top.js')),
  why: look('Say why something waits or failed, or what needs attention', () => import('./why.js')),
  events: look('Show what happened', () => import('./events.js')),
  logs: look("Print or follow tasks' output", () => import('./logs.js')),
  ls: look("List the files in a task's sandbox", () => import('./ls.js')),
  download: look('Save files from the sandbox of a task, or of each task of a job', () => import('./download.js')),
  master: look('Show which master leads, or its log', () => import('./master.js')),

  offers: work('List the offers that are held', offers),
  accept: work('Launch a task on an offer', () => import('./accept.js')),
  decline: work('Hand offers back', offers),
  run: work('Find an offer, run a task, and stream its output', () => import('./run.js')),
  wait: work('Wait for a task or a job to end, or to reach a state', () => import('./wait.js')),
  kill: work('Kill tasks', () => import('./kill.js')),
  exec: work("Run a program in a task's container", () => import('./exec.js')),
  attach: work("Join a task's terminal", () => import('./attach.js')),
  execute: work("Run a task from mesos-execute's command line", () => import('./execute/index.js')),
  message: work('Send a message to a task', messages),
  broadcast: work('Send a message to every task of a job', messages),
  submit: work('Queue the jobs of a file', () => import('./submit.js')),
  convert: work("Print another scheduler's file as a job file of ours", () => import('./convert.js')),
  scale: work("Change the number of a job's instances", jobControl),
  retry: work("Run a job's failed instances again", jobControl),
  restart: work("Replace a service's tasks, or start a job over", jobControl),
  cancel: work('Stop a job, and kill its tasks', jobControl),

  start: framework("Subscribe, and set the framework's roles and limits", lifecycle),
  stop: framework('Stop the daemon, leaving tasks running', lifecycle),
  suppress: framework('Take no offers until revive', schedulerCalls),
  revive: framework('Take offers again, even those that were declined', schedulerCalls),
  reconcile: framework('Ask the master again for the state of tasks', schedulerCalls),
  shutdown: framework('Shut an executor down, with its tasks', schedulerCalls),
  teardown: framework('Kill every task and remove the framework', schedulerCalls),

  preemptions: operate('List and answer what the cluster wants back', () => import('./preemptions.js')),
  agent: operate("Drain, deactivate or reactivate agents, or read one's log", () => import('./agent.js')),
  maintenance: operate("Schedule machines' maintenance, and take them down", () => import('./maintenance.js')),
  resize: operate("Change a running task's memory limit (Clusterd)", () => import('./resize.js')),
  reserve: operate('Set resources aside for a role', reservations),
  unreserve: operate('Give reserved resources back', reservations),
  quota: operate("Set or remove a role's limits and guarantees", () => import('./quota.js')),
  volume: operate('Create, list and destroy persistent volumes', () => import('./volume.js')),
  call: operate('Send any call of the v1 API', () => import('./call.js')),

  context: setUp('Name clusters, and choose the default one', () => import('./context.js')),
  doctor: setUp('Find which step to the cluster fails', () => import('./doctor/index.js')),
  local: setUp('Start, stop and break a cluster on this machine', () => import('./local.js')),
  completion: setUp('Print a script for Tab completion in a shell', () => import('./completion/index.js')),
};

/** The lists are loaded only when a name is not among the others. They follow `status`. */
async function all(): Promise<Map<string, CommandEntry>> {
  const lists = (await import('./lists.js')).listCommands(LOOK).filter(([name]) => !Object.hasOwn(OWN_COMMANDS, name));
  return new Map(Object.entries(OWN_COMMANDS).toSpliced(2, 0, ...lists));
}

export const COMMANDS: Commands = {
  all,
  find: async (name) => (Object.hasOwn(OWN_COMMANDS, name) ? OWN_COMMANDS[name] : (await all()).get(name)),
};
