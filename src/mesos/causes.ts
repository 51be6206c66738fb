// Why a task ended. A task that ended by itself has no cause.

const WORDS = {
  killed: 'was killed on request',
  cancelled: 'was cancelled with its job',
  scaled_down: 'was killed because its job was scaled down',
  replaced: 'was replaced by a newer task',
  preempted: 'was preempted',
  drained: 'was killed because its agent was drained',
  health_check: 'failed its health check',
  timeout: 'ran past its time limit',
  memory_limit: 'went over its memory limit',
  disk_limit: 'went over its disk limit',
  agent_lost: 'was lost with its agent',
};

export type Cause = keyof typeof WORDS;

export const CAUSES = Object.keys(WORDS) as Cause[];

/** Words that follow the task's name. */
export const describeCause = (cause: Cause): string => WORDS[cause];

const CAUSE_OF_REASON: Record<string, Cause | undefined> = {
  REASON_CONTAINER_LIMITATION_MEMORY: 'memory_limit',
  REASON_CONTAINER_LIMITATION_DISK: 'disk_limit',
  REASON_MAX_COMPLETION_TIME_REACHED: 'timeout',
  REASON_CONTAINER_PREEMPTED: 'preempted',
  REASON_AGENT_DRAINING: 'drained',
  REASON_AGENT_DISCONNECTED: 'agent_lost',
  REASON_AGENT_REMOVED: 'agent_lost',
  REASON_AGENT_REMOVED_BY_OPERATOR: 'agent_lost',
  REASON_AGENT_RESTARTED: 'agent_lost',
  REASON_AGENT_UNKNOWN: 'agent_lost',
  REASON_EXECUTOR_REREGISTRATION_TIMEOUT: 'agent_lost',
};

/** `intent` is why we asked for the task's end, if we did. */
export function causeOfEnd(
  { state, reason, healthy }: { state: string; reason?: string; healthy?: boolean },
  intent: Cause | undefined,
): Cause | undefined {
  const told = CAUSE_OF_REASON[reason ?? ''];
  if (told) return told;
  if (state === 'TASK_GONE_BY_OPERATOR') return 'agent_lost';
  // Its own exit came before our kill.
  if (state === 'TASK_FINISHED' || state === 'TASK_ERROR' || (state === 'TASK_FAILED' && reason === undefined))
    return undefined;
  if (intent || state !== 'TASK_KILLED') return intent;
  // This flag is all that tells an executor's own kill from one that was asked for.
  return healthy === false ? 'health_check' : 'killed';
}
