// How a client asks where files are. It then reads them from the agents itself.
import type { AgentRow } from '../views/agents.js';
import type { TaskRow } from '../views/tasks.js';

export interface TaskChoice {
  /** Each is a task of any framework, or else a job, which stands for the latest task of each instance. */
  names: string[];
  /** The names are of jobs, even if a task has one too. */
  jobs?: boolean;
  /** Narrows the named tasks down. With no names it chooses among the tasks of every framework. */
  filter?: string;
  /** Leaves out of a filter's choice the tasks that have ended, unless it asks for those. */
  live?: boolean;
  /** Adds the rest of each task's job. For another framework, those are its live tasks of the same name. */
  wholeJob?: boolean;
  /** Goes back this many attempts. A task that has had fewer is left out. */
  previous?: number;
  /** Names are taken as by a command that changes something, such as `exec`. */
  changing?: boolean;
}

/** Where a task's files and container are. */
export interface Sandbox {
  task: TaskRow;
  /** Such as `http://10.0.0.5:5051`. Null if the agent is unknown. */
  agent_url: string | null;
  agent_state: AgentRow['state'] | null;
  /** The latest run of its executor on that agent, which need not be the task's own. */
  latest_run: string;
  /** The task's folder inside its run, with a leading slash. Empty unless it is of a group. */
  subfolder: string;
  /** From the outermost container inwards. Empty until the task has reported. */
  container_ids: string[];
  /** Whether the Docker containerizer runs it, which lets nobody attach to it. */
  docker: boolean;
  sidecar?: boolean;
  /** Set if it was chosen by its job's name: how many instances that job has. */
  job_instances?: number;
}

export interface AgentAddress {
  id: string;
  /** Its hostname, or else its id. */
  name: string;
  url: string;
}
