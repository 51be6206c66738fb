// Small pieces of Mesos messages that the master and the agents both make or read.
import { randomUUID } from 'node:crypto';
import { asBuffer, type MessageType } from '../generated/runtime.js';
import type {
  ContainerInfo,
  FrameworkInfo,
  Task,
  TaskInfo,
  TaskState,
  TaskStatus,
  TimeInfo,
} from '../generated/types.js';
import { toNanoseconds } from '../mesos/durations.js';
import { hasCapability } from '../mesos/frameworks.js';
import { isFinalState } from '../mesos/task-states.js';

export const LOOPBACK = '127.0.0.1';

/** The release whose behaviour was recorded. */
export const MESOS_VERSION = '1.12.0';

export const UUID_BYTES = 16;

export const newUuid = (): Buffer => Buffer.from(randomUUID().replaceAll('-', ''), 'hex');

export const uuidText = (uuid: Uint8Array | undefined): string => (uuid ? asBuffer(uuid).toString('hex') : '');

export const nowSeconds = (): number => Date.now() / 1000;

export const nowInfo = (): TimeInfo => toNanoseconds(Date.now());

/** Task and executor ids are unique only within a framework, and hold no slash. */
export const scopedKey = (frameworkId: string, id: string): string => `${frameworkId}/${id}`;

export const taskKey = (task: Task): string => scopedKey(task.framework_id.value, task.task_id.value);

/** As the logs name it. */
export const taskTitle = (task: Task): string => `task ${task.task_id.value} of framework ${task.framework_id.value}`;

export const statusText = ({ state, reason, message }: TaskStatus): string =>
  [state, reason, message && `'${message}'`].filter(Boolean).join(' ');

export const frameworkIdOf = (framework: FrameworkInfo): string => framework.id?.value ?? '';

/** Within Mesos, unlike for a scheduler, TASK_LOST is an end. */
export const isTerminal = (state: TaskState): boolean => isFinalState(state) || state === 'TASK_LOST';

/** The finer states are for frameworks that asked for them. */
export const orLost = (framework: FrameworkInfo, state: TaskState): TaskState =>
  hasCapability(framework, 'PARTITION_AWARE') ? state : 'TASK_LOST';

export function stagingTask(info: TaskInfo, frameworkId: string): Task {
  const { name, task_id, agent_id, resources, labels, discovery, container, health_check, kill_policy, limits } = info;
  return {
    name,
    task_id,
    framework_id: { value: frameworkId },
    executor_id: info.executor?.executor_id,
    agent_id,
    state: 'TASK_STAGING',
    resources,
    labels,
    discovery,
    container,
    health_check,
    kill_policy,
    limits,
    user: info.command?.user ?? info.executor?.command?.user,
  };
}

/** A task keeps the last status of each run of one state. Returns whether the state is a new one. */
export function recordStatus(task: Task, status: TaskStatus): boolean {
  const earlier = task.statuses ?? [];
  const isNew = earlier.at(-1)?.state !== status.state;
  task.statuses = [...(isNew ? earlier : earlier.slice(0, -1)), { ...status, data: undefined }];
  return isNew;
}

/** Appends to a history that forgets its oldest entries. */
export function remember<T>(history: T[], entry: T, most: number): void {
  if (history.push(entry) > most) history.shift();
}

export const sameMessage = <T>(type: MessageType<T>, a: T, b: T): boolean => type.encode(a).equals(type.encode(b));

export function imageProblem(container: ContainerInfo | undefined): string | undefined {
  const image = container?.mesos?.image;
  if (!image && container?.type !== 'DOCKER') return undefined;
  const name = container?.docker?.image ?? image?.docker?.name ?? image?.appc?.name;
  return `The local cluster cannot run container images${name ? ` such as '${name}'` : ''}. Leave the image out, or use a real cluster.`;
}
