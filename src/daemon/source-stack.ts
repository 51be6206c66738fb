// Points a stack trace at the source. Node's --enable-source-maps would read the maps at every start, and keep them.
import { readFileSync } from 'node:fs';
import { SourceMap, type SourceMapPayload } from 'node:module';
import { BUILD } from '../system/build.js';

/** The file, line and column at the end of a frame, with or without a function's name before them. */
const BUNDLE_PLACE = /(?<=^ +at (?:.*?\(|async )?)(\/.*\.cjs):(\d+):(\d+)(?=\)?$)/gm;

/** Reading a map is slow, and a fault that comes once may come thousands of times. */
const knownPlaces = new Map<string, string>();

function readMap(bundle: string): SourceMap | undefined {
  try {
    return new SourceMap(JSON.parse(readFileSync(`${bundle}.${BUILD}.map`, 'utf8')) as SourceMapPayload);
  } catch {
    // An upgrade has removed it.
    return undefined;
  }
}

/** A stack counts lines and columns from 1, and a map from 0. */
function sourcePlace(map: SourceMap | undefined, line: number, column: number): string | undefined {
  const entry = map?.findEntry(line - 1, column - 1);
  if (!entry || !('originalSource' in entry)) return undefined;
  return `${entry.originalSource.replace(/^\.\.\//, '')}:${entry.originalLine + 1}:${entry.originalColumn + 1}`;
}

export function sourceStack(stack: string): string {
  const maps = new Map<string, SourceMap | undefined>();
  return stack.replace(BUNDLE_PLACE, (place, bundle: string, line: string, column: string) => {
    const known = knownPlaces.get(place);
    if (known) return known;
    if (!maps.has(bundle)) maps.set(bundle, readMap(bundle));
    const found = sourcePlace(maps.get(bundle), Number(line), Number(column)) ?? place;
    knownPlaces.set(place, found);
    return found;
  });
}
