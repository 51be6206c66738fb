// Saves a CPU profile for a viewer such as Chrome's, with a summary in plain text beside it.
import { writeFileSync } from 'node:fs';
import type { Profiler } from 'node:inspector';
import { basename } from 'node:path';

const LINES = 50;

function addTo<Key>(sums: Map<Key, number>, key: Key, ms: number): void {
  sums.set(key, (sums.get(key) ?? 0) + ms);
}

/** The time in each function itself, and with all that it calls. */
function timesOf({ nodes, samples = [], timeDeltas = [] }: Profiler.Profile): Map<string, number>[] {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const sampled = new Map<number, number>();
  samples.forEach((id, index) => addTo(sampled, id, (timeDeltas[index] ?? 0) / 1000));
  const [own, whole] = [new Map<string, number>(), new Map<string, number>()];
  function visit(node: Profiler.ProfileNode | undefined, callers: string[]): number {
    if (!node) return 0;
    const { functionName, url, lineNumber, columnNumber } = node.callFrame;
    const name = `${functionName || '(anonymous)'} ${url && `${basename(url)}:${lineNumber + 1}:${columnNumber + 1}`}`;
    let ms = sampled.get(node.id) ?? 0;
    addTo(own, name, ms);
    for (const child of node.children ?? []) ms += visit(byId.get(child), [...callers, name]);
    if (!callers.includes(name)) addTo(whole, name, ms);
    return ms;
  }
  visit(nodes[0], []);
  return [own, whole];
}

const ranking = (times = new Map<string, number>()): string =>
  [...times]
    .sort(([, a], [, b]) => b - a)
    .slice(0, LINES)
    .map(([name, ms]) => `${ms.toFixed(1).padStart(9)} ms  ${name}\n`)
    .join('');

export function saveProfile(stem: string, profile: Profiler.Profile): void {
  const [own, whole] = timesOf(profile);
  writeFileSync(`${stem}.cpuprofile`, JSON.stringify(profile));
  writeFileSync(`${stem}.txt`, `In the function itself:\n${ranking(own)}\nWith what it calls:\n${ranking(whole)}`);
}
