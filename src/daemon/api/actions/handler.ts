import type { TaskRecord } from '../../../cluster/task-record.js';
import type { Framework } from '../../../framework/framework.js';
import type { CallType } from '../../../framework/refusals.js';
import type { ActionInput, ActionName, ActionOutput, Plan, Progress, TaskAtStake } from '../../../rpc/actions.js';
import { count, listSome } from '../../../util/text.js';
import type { ApiRequest } from '../request.js';

export type ActionRequest = ApiRequest<Progress>;

export interface NeededCalls {
  /** The calls, sent in the background, whose effect the action waits for. */
  calls: readonly CallType[];
  /** What goes on after the action has given up. Without it, the action only warns, and has a deadline of its own. */
  ifRefused?: string;
}

export interface Handler<Name extends ActionName> {
  needs?: NeededCalls;
  /** Says what `run` would do, and changes nothing. */
  plan?(request: ApiRequest, input: ActionInput<Name>): Promise<PlanDraft<Name>>;
  run(request: ActionRequest, input: ActionInput<Name>): Promise<ActionOutput<Name>>;
}

export interface PlanDraft<Name extends ActionName> extends Pick<Plan<Name>, 'question' | 'input'> {
  details?: string[];
  gaps?: string[];
  tasks?: readonly TaskRecord[];
  /** By default, whether there are `tasks`. */
  kills?: boolean;
  mustType?: string;
}

export const atStake = (framework: Framework, task: TaskRecord): TaskAtStake => ({
  id: task.id,
  name: task.name,
  framework: framework.frameworkNameOf(task),
  hostname: framework.hostnameOf(task) ?? null,
});

const NAMED_TASKS = 10;

/** One line for each framework: `marathon: 2 tasks (web-1, web-2)`. */
export function tasksByFramework(framework: Framework, tasks: readonly TaskRecord[], most = NAMED_TASKS): string[] {
  const groups = new Map<string, TaskRecord[]>();
  for (const task of tasks) if (!groups.get(task.frameworkId)?.push(task)) groups.set(task.frameworkId, [task]);
  return [...groups.values()].map((group) => {
    const names = listSome(
      group.map((task) => task.name),
      most,
    );
    return `${framework.frameworkNameOf(group[0] as TaskRecord)}: ${count(group.length, 'task')} (${names})`;
  });
}
