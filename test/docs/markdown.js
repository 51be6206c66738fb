// The few parts of the manual's Markdown that its tests read.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const FENCED = /^```(.*)\n([^]*?)^```$/gm;

/** `page` counts from the root of the project. */
export const readPage = (page) => readFileSync(join(ROOT, page), 'utf8');

/** Each fenced block, with the words that follow its opening fence. */
export const codeBlocks = (text) =>
  [...text.matchAll(FENCED)].map(([, info, body]) => ({ words: info.split(' '), body }));

/** The targets of links and images, outside code. */
export function linkTargets(text) {
  const prose = text.replaceAll(FENCED, '').replaceAll(/`[^`\n]*`/g, '');
  return [...prose.matchAll(/\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: +(\S+)/gm)].map(([, inline, named]) => inline ?? named);
}

/** The anchors that GitHub gives to the headings. */
export function anchors(text) {
  const seen = new Map();
  return [...text.replaceAll(FENCED, '').matchAll(/^#+ +(.*)$/gm)].map(([, heading]) => {
    const slug = heading
      .toLowerCase()
      .replaceAll(/\]\([^)]*\)|[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-');
    const earlier = seen.get(slug) ?? 0;
    seen.set(slug, earlier + 1);
    return earlier === 0 ? slug : `${slug}-${earlier}`;
  });
}
