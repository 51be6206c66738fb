// Clusterd runs no command in a container unless the agent was started with a flag. It says so only in words.
import { MesosError } from '../util/errors.js';

export const EXEC_FLAG = '--agent_subsystems=container_exec';

/**
 * Whether an agent refused `LAUNCH_NESTED_CONTAINER_SESSION` for lack of that flag, and not because of its ACLs.
 * The agent looks at the flag before it looks for the container.
 */
export const isExecDisabled = (error: unknown): boolean =>
  error instanceof MesosError &&
  error.status === 403 &&
  error.message.includes('Remote container execution is disabled');
