// A job: what to run, how many times, and where. `run` and `accept` make a job of one instance.
// It is plain JSON, so that it crosses the daemon's socket and its journal unchanged.

export type ConstraintOperator = 'UNIQUE' | 'CLUSTER' | 'GROUP_BY' | 'MAX_PER' | 'LIKE' | 'UNLIKE' | 'IS';

export interface JobConstraint {
  /** `hostname`, `@hostname`, `@region`, `@zone` or an attribute's name. */
  field: string;
  operator: ConstraintOperator;
  value?: string;
}

export interface JobFetch {
  uri: string;
  executable?: boolean;
  extract?: boolean;
  cache?: boolean;
  /** Its name in the sandbox. */
  destPath?: string;
}

export interface JobPort {
  name?: string;
  /** This very host port. Without it, any free one. */
  port?: number;
  /** With a container on its own network: the port inside it that the host port leads to. */
  containerPort?: number;
  protocol?: string;
  /** The number that a Marathon app knows the port by: `$PORT_8080` holds the host port for 8080. */
  servicePort?: number;
}

export interface JobMount {
  containerPath: string;
  hostPath: string;
  readOnly?: boolean;
}

/** A folder that the tasks of one instance share. It is deleted with their sandbox. */
export interface JobSharedFolder {
  name: string;
  containerPath: string;
  readOnly?: boolean;
}

export interface JobContainer {
  /** The containerizer. */
  type: 'MESOS' | 'DOCKER';
  image?: string;
  forcePullImage?: boolean;
  network?: 'HOST' | 'BRIDGE' | 'NONE';
  privileged?: boolean;
  parameters?: { key: string; value: string }[];
  mounts?: JobMount[];
  sharedFolders?: JobSharedFolder[];
}

/** A persistent volume that `volume create` made. The task runs on the agent that has it. */
export interface JobVolume {
  id: string;
  containerPath: string;
}

export interface JobHealthCheck {
  protocol: 'COMMAND' | 'HTTP' | 'HTTPS' | 'TCP';
  command?: string;
  path?: string;
  /** An index into the job's `ports`. */
  portIndex?: number;
  port?: number;
  delaySeconds?: number;
  gracePeriodSeconds?: number;
  intervalSeconds?: number;
  timeoutSeconds?: number;
  maxConsecutiveFailures?: number;
}

/** An executor of one's own. */
export interface JobExecutor {
  command: string;
  /** Tasks on one agent that name the same id share one executor. Without it, each task has its own. */
  id?: string;
  /** Base64. It becomes the task's `data` in place of the encoded job. */
  data?: string;
}

/** A further task of each instance. They are launched as one task group, and fail together. */
export interface JobSidecar {
  name: string;
  cmd?: string;
  args?: string[];
  cpus?: number;
  mem?: number;
  env?: Record<string, string>;
  entrypointArgs?: string[];
  disk?: number;
  labels?: Record<string, string>;
  user?: string;
  fetch?: JobFetch[];
  container?: Pick<JobContainer, 'image' | 'forcePullImage' | 'mounts' | 'sharedFolders'>;
  healthCheck?: JobHealthCheck;
  killGraceSeconds?: number;
  /** Whether it has the job's `env`, `labels`, `user`, `fetch`, `container` and `killGraceSeconds`. It has by default. */
  inherit?: boolean;
}

/** The scheduler that a job was written for. Its tasks get that scheduler's variables. */
export interface JobOrigin {
  format: 'marathon' | 'pod' | 'chronos' | 'compose';
  /** The job's name there, such as `/shop/web`. */
  id: string;
  /** In a pod, the name of the container that is the main task. */
  container?: string;
}

/** The bounds of a service's rollout, as shares of its instances from 0 to 1. */
export interface JobUpgradeStrategy {
  /** What must stay healthy. */
  minimumHealthCapacity?: number;
  /** What may run on top. */
  maximumOverCapacity?: number;
}

export interface JobSpec {
  id: string;
  /** A shell line. */
  cmd?: string;
  /** A program and its arguments, run with no shell. */
  args?: string[];
  /** Arguments for the image's entrypoint, in place of `cmd` and `args`. */
  entrypointArgs?: string[];
  instances: number;
  cpus: number;
  /** Megabytes. */
  mem: number;
  /** Megabytes. */
  disk?: number;
  gpus?: number;
  /** More resources as Mesos writes them, such as `fpga:1`. An amount here replaces the field of its name. */
  resources?: string;
  /** Whether revocable resources may be used. */
  revocable?: boolean;
  ports?: JobPort[];
  env?: Record<string, string>;
  labels?: Record<string, string>;
  user?: string;
  constraints?: JobConstraint[];
  fetch?: JobFetch[];
  /** Absolute paths on the operator's machine, which agents fetch from the daemon. */
  upload?: string[];
  container?: JobContainer;
  volumes?: JobVolume[];
  healthCheck?: JobHealthCheck;
  sidecars?: JobSidecar[];
  /** Runs under the built-in executor: messages reach stdin, and lines of stdout come back. */
  interactive?: boolean;
  /** The task's stdin. It implies the built-in executor. */
  input?: string;
  /** Runs on a terminal, which `attach` joins. */
  terminal?: boolean;
  /** For `run --stdin`: each message is a piece of the task's stdin, and an empty one ends it. */
  stdin?: boolean;
  executor?: JobExecutor;
  /** How often a failed instance is tried again. */
  retries?: number;
  /** How long a task may be unreachable before it is replaced. */
  replaceAfterSeconds?: number;
  /** The time between SIGTERM and SIGKILL. */
  killGraceSeconds?: number;
  onPreemption?: 'ask' | 'move' | 'stay';
  /** The most instances that run at once. */
  maxParallel?: number;
  /** How long each attempt may run. */
  timeoutSeconds?: number;
  /** The ids of jobs that must have finished or, if they are services, be up before this one starts. */
  after?: string[];
  /** Makes the job a service: an instance that ends is started again. */
  restart?: 'always';
  upgradeStrategy?: JobUpgradeStrategy;
  /** A service's wait before its first restart. */
  backoffSeconds?: number;
  /** What each further failure multiplies that wait by. */
  backoffFactor?: number;
  /** The longest that wait gets. */
  maxLaunchDelaySeconds?: number;
  /** Only resources that are reserved for these roles are used; `*` is the unreserved ones. */
  resourceRoles?: string[];
  origin?: JobOrigin;
}

/** Where a file says what each job runs after, as in `jobs.yaml:7: after`, for errors that only the daemon can find. */
export type AfterPlaces = [id: string, place: string][];

export const JOB_DEFAULTS = { instances: 1, cpus: 0.1, mem: 64, replaceAfterSeconds: 300 } as const;

export const MAX_INSTANCES = 100_000;

/** The most that a file may hold to become a task's data. */
export const MAX_DATA_BYTES = 4 * 2 ** 20;

/** What each executor that we launch takes from an offer, on top of its task's share. */
export const EXECUTOR_SHARE = { cpus: 0.1, mem: 128 } as const;

/** The built-in executor's disk: room for a Node.js, unpacked beside its archive. */
export const RUNTIME_MEGABYTES = 256;

export const usesBuiltInExecutor = (job: JobSpec): boolean =>
  !job.executor && (job.interactive === true || job.stdin === true || job.input !== undefined);

/** Mesos's own default. It is stated at launch, because the command executor may ignore the one in a kill. */
const KILL_GRACE_SECONDS = 3;

export const killGraceMs = (spec: JobSpec | undefined): number => (spec?.killGraceSeconds ?? KILL_GRACE_SECONDS) * 1000;

/** A sidecar as a job of its own, with what it inherits. */
export function sidecarJob(job: JobSpec, { name, inherit = true, container, ...own }: JobSidecar): JobSpec {
  const { env, labels, user, fetch, container: around, killGraceSeconds }: Partial<JobSpec> = inherit ? job : {};
  const network = job.container?.network;
  const hasContainer = container ?? around ?? network;
  return {
    id: job.id,
    instances: job.instances,
    ports: job.ports,
    ...own,
    cpus: own.cpus ?? JOB_DEFAULTS.cpus,
    mem: own.mem ?? JOB_DEFAULTS.mem,
    env: { ...env, ...own.env },
    labels: (labels ?? own.labels) && { ...labels, ...own.labels },
    user: own.user ?? user,
    fetch: [...(fetch ?? []), ...(own.fetch ?? [])],
    container: hasContainer && { type: 'MESOS', network, ...around, ...container },
    killGraceSeconds: own.killGraceSeconds ?? killGraceSeconds,
    origin: job.origin && { ...job.origin, container: name },
  };
}
