// What the master and an agent say to each other. They share a process, but no state.
import type {
  AgentInfo,
  DrainConfig,
  ExecutorInfo,
  FrameworkInfo,
  KillPolicy,
  Operation,
  Resource,
  Task,
  TaskInfo,
  TaskState,
  TaskStatus,
} from '../generated/types.js';

export interface Launch {
  framework: FrameworkInfo;
  /** Absent for a command task. */
  executor: ExecutorInfo | undefined;
  tasks: TaskInfo[];
  isGroup: boolean;
}

export interface AgentPort {
  launch(launch: Launch): void;
  kill(frameworkId: string, taskId: string, policy?: KillPolicy): void;
  acknowledge(frameworkId: string, taskId: string, uuid: Uint8Array): void;
  message(frameworkId: string, executorId: string, data: Uint8Array): void;
  shutDownExecutor(frameworkId: string, executorId: string): void;
  updateFramework(framework: FrameworkInfo): void;
  removeFramework(frameworkId: string): void;
  applyOperation(operation: Operation, total: Resource[]): void;
  acknowledgeOperation(operationUuid: string): void;
  drain(config: DrainConfig): void;
}

export interface MasterPort {
  /** `latest` runs ahead of the status while earlier updates wait to be acknowledged. */
  update(frameworkId: string, status: TaskStatus, latest: TaskState): void;
  operationUpdate(operation: Operation): void;
  message(frameworkId: string, executorId: string, data: Uint8Array): void;
  executorExited(frameworkId: string, executorId: string, waitStatus: number): void;
}

/** All that an agent tells a master on joining it. */
export interface Registration {
  info: AgentInfo;
  total: Resource[];
  frameworks: FrameworkInfo[];
  executors: ExecutorInfo[];
  tasks: Task[];
  operations: Operation[];
}

/** One direction of a connection. Messages arrive later and in order, or never once it is cut. */
export class Link<Port> {
  constructor(
    private readonly port: Port,
    private readonly cut: AbortSignal,
  ) {}

  send(message: (port: Port) => void): void {
    setImmediate(() => {
      if (!this.cut.aborted) message(this.port);
    });
  }
}
