// Mesos's command executor and default executor. They run inside the agent, so a task costs only its own process.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { executor, ExecutorInfo, FrameworkInfo, TaskInfo, TaskStatus } from '../../generated/types.js';
import { fromNanoseconds } from '../../mesos/durations.js';
import { hasCapability } from '../../mesos/frameworks.js';
import { messageOf } from '../../util/errors.js';
import { LOOPBACK, newUuid, nowSeconds } from '../messages.js';
import { emptyCheckStatus } from './checks.js';
import { checkNetworks, type Container } from './container.js';
import { fetchAll } from './fetcher.js';
import { RunningTask, type Report } from './running-task.js';
import { linkVolumes, makeSandbox, relink } from './sandbox.js';

/** Kept from the agent's grace period, so that the executor can still report. */
const SHUTDOWN_MARGIN_MS = 1100;
const LINGER_MS = 1000;

export interface Channel {
  send(event: executor.Event): void;
  end(): void;
}

/** The agent's side of the executor. */
interface Owner {
  agent: { folder: string };
  container: Container;
  framework: FrameworkInfo;
  info: ExecutorInfo;
  shutdownGraceMs: number;
  update(status: TaskStatus): void;
  destroy(): void;
}

function reporter(owner: Owner, { task_id }: TaskInfo, container: Container): Report {
  return (state, more) => {
    // A task that dies with its executor is the agent's to report.
    if (owner.container.signal.aborted) return;
    const { executor_id } = owner.info;
    const [uuid, timestamp, container_status] = [newUuid(), nowSeconds(), container.status];
    owner.update({
      task_id,
      state,
      source: 'SOURCE_EXECUTOR',
      executor_id,
      uuid,
      timestamp,
      container_status,
      ...more,
    });
  };
}

const announce = (owner: Owner, task: TaskInfo, container: Container): void =>
  reporter(owner, task, container)('TASK_STARTING', { check_status: task.check && emptyCheckStatus(task.check) });

function start(owner: Owner, task: TaskInfo, container: Container): RunningTask {
  container.env['MESOS_ALLOCATION_ROLE'] = task.resources?.[0]?.allocation_info?.role ?? '*';
  return new RunningTask(
    task,
    container,
    reporter(owner, task, container),
    hasCapability(owner.framework, 'TASK_KILLING_STATE'),
  );
}

const shutdownGraceMs = (owner: Owner): number => Math.max(0, owner.shutdownGraceMs - SHUTDOWN_MARGIN_MS);

export function commandExecutor(owner: Owner): Channel {
  let running: RunningTask | undefined;
  return {
    end() {},
    send({ type, launch }) {
      if (launch && launch.task.command?.value === undefined) {
        owner.container.complain(`The command of task '${launch.task.task_id.value}' is not specified\n`);
        owner.destroy();
      } else if (launch) {
        announce(owner, launch.task, owner.container);
        running = start(owner, launch.task, owner.container);
        void running.ended.then(() => owner.container.destroy(0));
      }
      // Like the real one, it heeds only the kill policy that the task was launched with.
      if (type === 'KILL') running?.kill();
      if (type === 'SHUTDOWN') running?.kill(shutdownGraceMs(owner));
    },
  };
}

interface Member {
  group: Member[];
  container: Container;
  running?: RunningTask;
}

export class DefaultExecutor implements Channel {
  private readonly members = new Map<string, Member>();
  private exitTimer: NodeJS.Timeout | undefined;

  constructor(private readonly owner: Owner) {}

  end(): void {
    clearTimeout(this.exitTimer);
  }

  send({ type, launch_group, kill }: executor.Event): void {
    if (launch_group) this.launch(launch_group.task_group.tasks ?? []);
    const grace = kill?.kill_policy?.grace_period;
    if (kill) this.kill(this.members.get(kill.task_id.value), grace && fromNanoseconds(grace));
    if (type === 'SHUTDOWN') for (const member of this.members.values()) this.kill(member, shutdownGraceMs(this.owner));
  }

  private kill(member: Member | undefined, graceMs?: number): void {
    if (member?.running) member.running.kill(graceMs);
    else void member?.container.destroy();
  }

  private launch(tasks: TaskInfo[]): void {
    clearTimeout(this.exitTimer);
    const parent = this.owner.container;
    const group: Member[] = [];
    for (const task of tasks) {
      const name = randomUUID();
      const member = { group, container: parent.nest(name, join(parent.sandbox, 'containers', name)) };
      group.push(member);
      this.members.set(task.task_id.value, member);
      void this.run(task, member);
    }
  }

  private async succeeds(task: TaskInfo, member: Member): Promise<boolean> {
    const { container } = member;
    container.resources = task.resources;
    try {
      await makeSandbox(container.sandbox, container.account);
      announce(this.owner, task, container);
      await linkVolumes(this.owner.agent.folder, task.resources ?? [], container.sandbox, container.account);
      checkNetworks(task.container);
      await fetchAll(task.command, container);
      await relink(container.sandbox, join(this.owner.container.sandbox, 'tasks', task.task_id.value));
      container.signal.throwIfAborted();
      container.env['MESOS_CONTAINER_IP'] = LOOPBACK;
      member.running = start(this.owner, task, container);
      return (await member.running.ended) === 'TASK_FINISHED';
    } catch (error) {
      const report = reporter(this.owner, task, container);
      if (container.signal.aborted) report('TASK_KILLED');
      else report('TASK_FAILED', { message: messageOf(error), reason: 'REASON_CONTAINER_LAUNCH_FAILED' });
      return false;
    }
  }

  /** A task that does not finish takes its group with it. */
  private async run(task: TaskInfo, member: Member): Promise<void> {
    if (!(await this.succeeds(task, member))) for (const other of member.group) this.kill(other);
    void member.container.destroy(await member.container.main?.exited);
    this.members.delete(task.task_id.value);
    const { container } = this.owner;
    if (this.members.size === 0 && !container.signal.aborted)
      this.exitTimer = setTimeout(() => void container.destroy(0), LINGER_MS);
  }
}
