// Turns a framework's offer constraints into tests of agents.
import { RE2JS } from 're2js';
import type { AgentInfo, scheduler } from '../../generated/types.js';
import { messageOf } from '../../util/errors.js';
import { badRequest } from '../http/server.js';
import type { AgentTest } from './state.js';

type Constraint = scheduler.AttributeConstraint;

/** `text` is absent for an attribute of another type, which passes every test of text. */
type Selected = { text?: string } | undefined;

function compileSelector({
  pseudoattribute_type,
  attribute_name,
}: Constraint['selector']): (agent: AgentInfo) => Selected {
  if ((pseudoattribute_type === undefined) === (attribute_name === undefined)) {
    throw badRequest("Exactly one of 'AttributeConstraint::Selector::name' and 'pseudoattribute_type' must be set");
  }
  if (pseudoattribute_type === 'HOSTNAME') return ({ hostname }) => ({ text: hostname });
  // No agent here has a region or a zone.
  return ({ attributes }) => {
    const attribute = attributes?.find(({ name }) => name === attribute_name);
    return attribute && { text: attribute.text?.value };
  };
}

function compileRegex(regex: string): (text: string) => boolean {
  try {
    const pattern = RE2JS.compile(regex);
    return (text) => pattern.matches(text);
  } catch (error) {
    throw badRequest(`Failed to construct regex from pattern '${regex}': ${messageOf(error)}`);
  }
}

function compilePredicate(predicate: Constraint['predicate']): (selected: Selected) => boolean {
  if (predicate.exists) return (selected) => selected !== undefined;
  if (predicate.not_exists) return (selected) => selected === undefined;
  const value = (predicate.text_equals ?? predicate.text_not_equals)?.value;
  const regex = (predicate.text_matches ?? predicate.text_not_matches)?.regex;
  if (value === undefined && regex === undefined) throw badRequest("Unknown 'AttributeConstraint::Predicate' type");
  const fits = regex === undefined ? (text: string) => text === value : compileRegex(regex);
  const negated = Boolean(predicate.text_not_equals ?? predicate.text_not_matches);
  return (selected) => (selected ? selected.text === undefined || fits(selected.text) !== negated : negated);
}

function compileGroup(role: string, constraints: Constraint[] = []): AgentTest {
  if (constraints.length === 0)
    throw badRequest(`'OfferConstraints::RoleConstraints' for role ${role} contains an empty Group`);
  const tests = constraints.map(({ selector, predicate }): AgentTest => {
    const [select, holds] = [compileSelector(selector), compilePredicate(predicate)];
    return (agent) => holds(select(agent));
  });
  return (agent) => tests.every((test) => test(agent));
}

/** One test for each constrained role: an agent must meet all the constraints of some group. */
export function compileConstraints({ role_constraints = {} }: scheduler.OfferConstraints): Map<string, AgentTest> {
  const tests = new Map<string, AgentTest>();
  for (const [role, { groups = [] }] of Object.entries(role_constraints)) {
    if (groups.length === 0) throw badRequest(`'OfferConstraints' has an empty 'RoleConstraints' for role ${role}`);
    const choices = groups.map((group) => compileGroup(role, group.attribute_constraints));
    tests.set(role, (agent) => choices.some((choice) => choice(agent)));
  }
  return tests;
}
