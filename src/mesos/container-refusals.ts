// What Mesos says about containers only in words, as typed values.
import { MesosError, messageOf } from '../util/errors.js';

/** What an agent did not have, for a task that it could not launch. */
export type AgentLack = 'containerizer' | 'image_provider' | 'bridge';

const WORDS_OF_LACK: [AgentLack, string][] = [
  // When no containerizer takes a task, the agent only logs why. It then waits for a container that never was.
  ['containerizer', 'Abnormal executor termination: unknown container'],
  ['image_provider', 'Unsupported container image type'],
  ['bridge', "Unknown CNI network 'mesos-bridge'"],
];

export const agentLackIn = (message: string): AgentLack | undefined =>
  WORDS_OF_LACK.find(([, words]) => message.includes(words))?.[0];

/** `type` is the containerizer that the task asked for. */
export function describeAgentLack(lack: AgentLack, type: 'MESOS' | 'DOCKER' = 'MESOS'): string {
  if (lack === 'bridge') return "The agent has no CNI network named 'mesos-bridge', which a BRIDGE network needs.";
  if (lack === 'image_provider') {
    return 'The agent cannot run images under the Mesos containerizer. Try --containerizer docker (in a job file, container.type), or start the agent with --image_providers=docker.';
  }
  const [chosen, other] = type === 'DOCKER' ? ['docker', 'mesos'] : ['mesos', 'docker'];
  return `The agent lacks the ${chosen} containerizer. Try --containerizer ${other} (in a job file, container.type), or add ${chosen} to the agent's --containerizers.`;
}

/** Why an agent would not attach us to a container. */
export function attachRefusalOf(error: unknown): 'no_terminal' | 'has_writer' | undefined {
  if (error instanceof MesosError && error.status === 409) return 'has_writer';
  return messageOf(error).includes('I/O switchboard server was disabled') ? 'no_terminal' : undefined;
}
