// What `why` answers: a summary, and the reasons behind it.

export type ReasonKind =
  // What keeps a task from an agent.
  | 'size'
  | 'constraint'
  | 'ports'
  | 'reserved'
  | 'offered'
  | 'maintenance'
  | 'agent_state'
  | 'avoided'
  // What keeps a job or a framework waiting, whatever the agents have.
  | 'quota'
  | 'suppressed'
  | 'disconnected'
  | 'refused'
  | 'backoff'
  | 'dependency'
  | 'max_parallel'
  | 'rollout'
  | 'crash_loop';

export interface Reason {
  kind: ReasonKind;
  message: string;
  /** How many agents it holds for. */
  agents?: number;
}
