// What this cluster cannot do, by its version and by what its agents answer.
import type { AgentClient } from '../../client/agent-client.js';
import { EXEC_FLAG } from '../../mesos/exec-refusal.js';
import { FEATURES, featuresNewerThan, knowsResize, needOf, tooOldNotice } from '../../mesos/versions.js';
import { codeOf, MesosError } from '../../util/errors.js';
import { count, listSome } from '../../util/text.js';
import { failed, ok, type Finding } from './finding.js';

export interface Abilities {
  hostname: string;
  resize: boolean;
  /** Undefined if ACLs hide the agent's flags. */
  exec: boolean | undefined;
}

async function hasExecFlag(client: AgentClient): Promise<boolean | undefined> {
  try {
    const flags = (await client.call({ type: 'GET_FLAGS' }))?.get_flags?.flags ?? [];
    const subsystems = flags.find(({ name }) => name === 'agent_subsystems' || name === 'slave_subsystems');
    return subsystems?.value?.split(',').includes('container_exec') ?? false;
  } catch (error) {
    if (codeOf(error) === 'unauthorized') return undefined;
    throw error;
  }
}

/** Clusterd began to ask for the flag in the release that brought resizing. Other agents always allow `exec`. */
export async function abilitiesOf(client: AgentClient, hostname: string): Promise<Abilities> {
  const resize = await knowsResize((call) => client.call(call));
  return { hostname, resize, exec: !resize || (await hasExecFlag(client)) };
}

const hostsOf = (agents: Abilities[]): string => listSome(agents.map(({ hostname }) => hostname));

export function execFinding(agents: Abilities[]): Finding {
  if (agents.length === 0) return { step: 'exec', result: 'skipped', message: 'no agent answered' };
  const refusing = agents.filter(({ exec }) => exec === false);
  const unknown = agents.filter(({ exec }) => exec === undefined);
  const troubles = [
    refusing.length > 0 && `switched off on ${hostsOf(refusing)}.`,
    unknown.length > 0 && `ACLs hide whether it is switched on for ${hostsOf(unknown)}.`,
  ].filter(Boolean);
  if (troubles.length === 0) return ok('exec', `switched on for ${count(agents.length, 'agent')}`);
  const message = `${troubles.join(' ')} Clusterd allows it on an agent that has ${EXEC_FLAG}.`;
  return { step: 'exec', result: 'warning', message };
}

export function featuresFinding(version: string | undefined, agents: Abilities[]): Finding {
  const tooOld = tooOldNotice(version);
  if (tooOld) return failed('features', new MesosError('refused', tooOld));
  const newer = featuresNewerThan(version);
  const lacks = [...new Set(newer.map(needOf))].map((need) => {
    const names = newer.filter((feature) => needOf(feature) === need).map(({ name }) => name);
    return `You need ${need} for: ${names.join(', ')}.`;
  });
  const apache = agents.filter(({ resize }) => !resize);
  const where = apache.length < agents.length ? ` on ${hostsOf(apache)}` : '';
  if (apache.length > 0)
    lacks.push(`You need Clusterd${where} for: ${FEATURES.resize.name}, ${FEATURES.readLog.name}.`);
  if (lacks.length === 0) return ok('features', agents.length > 0 ? 'none is missing' : 'the master lacks none');
  // The last Apache Mesos is a healthy cluster, though it is not Clusterd.
  return { step: 'features', result: newer.length > 0 ? 'warning' : 'ok', message: lacks.join(' ') };
}
