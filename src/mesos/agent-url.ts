// The template of `--agent-url`, which says where agents are when they cannot be reached at their own addresses.
import { isIPv6 } from 'node:net';
import { invalid, type MesosError } from '../util/errors.js';
import { quote } from '../util/text.js';

export interface AgentPlace {
  id: string | undefined;
  hostname: string;
  ip: string;
  port: string;
}

const SAMPLE: AgentPlace = { id: 'S0', hostname: 'agent', ip: '10.0.0.5', port: '5051' };
const PLACEHOLDER = /\{(id|hostname|ip|port)\}/g;

/** The template is not quoted, since it may hold a password. */
const malformed = (why: string): MesosError =>
  invalid(`The agent URL ${why}. Write one such as https://gateway/agent/{id} or http://{ip}:{port}.`);

export function checkAgentTemplate(template: string): void {
  const fixed = template.replace(PLACEHOLDER, '');
  if (!/^https?:\/\/[^/]/.test(template)) throw malformed('must start with http:// or https:// and a host');
  if (/[{}]/.test(fixed)) throw malformed('knows only {id}, {hostname}, {ip} and {port}');
  if (fixed === template) throw malformed('needs {id}, {hostname}, {ip} or {port}, to tell the agents apart');
  if (/[@?#\\\s\x00-\x1f]/.test(fixed)) throw malformed('cannot hold a login, a query, a backslash or a space');
  fillAgentTemplate(template, SAMPLE);
}

/** An agent chooses its own hostname, so no value may reach beyond its own place in the URL. */
export function fillAgentTemplate(template: string, agent: AgentPlace): string {
  const pathAt = `${template}/`.indexOf('/', 'https://'.length);
  const url = template.replace(PLACEHOLDER, (_, name: keyof AgentPlace, at: number) => {
    const value = agent[name];
    if (value === undefined) throw invalid(`The agent URL has {${name}}, but the agent's ${name} was not given.`);
    if (at > pathAt && !/^\.{0,2}$/.test(value)) return encodeURIComponent(value);
    if (at < pathAt && isIPv6(value)) return `[${value}]`;
    if (at < pathAt && /^[\w.-]+$/.test(value)) return value;
    throw invalid(`The agent's ${name}, ${quote(value)}, cannot stand for {${name}} in the agent URL.`);
  });
  if (!URL.canParse(url)) throw malformed(`gives ${quote(url)}, which is not an address`);
  return url.replace(/\/+$/, '');
}
