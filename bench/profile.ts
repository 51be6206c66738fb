// Saves a CPU profile for a viewer such as Chrome's, with a summary in plain text beside it.
import { writeFileSync } from 'node:fs';
import type { Profiler } from 'node:inspector';
import { basename } from 'node:path';

const LINES = 50;

function addTo(sums: Map<string, number>, key: string, ms: number): void {
  sums.set(key, (sums.get(key) ?? 0) + ms);
}

/** For each node of the profile, the names of the functions on its stack, with its own last. */
function stacksOf(nodes: Profiler.ProfileNode[]): Map<number, string[]> {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const stacks = new Map<number, string[]>();
  function visit(node: Profiler.ProfileNode | undefined, callers: string[]): void {
    if (!node) return;
    const { functionName, url, lineNumber, columnNumber } = node.callFrame;
    const name = `${functionName || '(anonymous)'} ${url && `${basename(url)}:${lineNumber + 1}:${columnNumber + 1}`}`;
    const stack = [...callers.filter((caller) => caller !== name), name];
    stacks.set(node.id, stack);
    for (const child of node.children ?? []) visit(byId.get(child), stack);
  }
  visit(nodes[0], []);
  return stacks;
}

function timesOf({ nodes, samples = [], timeDeltas = [] }: Profiler.Profile): Record<string, Map<string, number>> {
  const stacks = stacksOf(nodes);
  const [own, whole, longest] = [new Map<string, number>(), new Map<string, number>(), new Map<string, number>()];
  let stays = new Map<string, number>();
  samples.forEach((id, index) => {
    const [stack, ms] = [stacks.get(id) ?? [], (timeDeltas[index] ?? 0) / 1000];
    const name = stack.at(-1) ?? '';
    addTo(own, name, ms);
    for (const each of stack) addTo(whole, each, ms);
    // A collection has no stack of its own, and does not end the call that it interrupts.
    if (!name.startsWith('(garbage collector)')) stays = new Map([...stays].filter(([each]) => stack.includes(each)));
    for (const each of stack) {
      addTo(stays, each, ms);
      longest.set(each, Math.max(longest.get(each) ?? 0, stays.get(each) ?? 0));
    }
  });
  return { 'In the function itself': own, 'With what it calls': whole, 'Its longest unbroken stay': longest };
}

const ranking = (times: Map<string, number>): string =>
  [...times]
    .sort(([, a], [, b]) => b - a)
    .slice(0, LINES)
    .map(([name, ms]) => `${ms.toFixed(1).padStart(9)} ms  ${name}\n`)
    .join('');

export function saveProfile(stem: string, profile: Profiler.Profile): void {
  const parts = Object.entries(timesOf(profile)).map(([title, times]) => `${title}:\n${ranking(times)}`);
  writeFileSync(`${stem}.cpuprofile`, JSON.stringify(profile));
  writeFileSync(`${stem}.txt`, parts.join('\n'));
}
