// The pages of the manual that are made from the source.
import { fileURLToPath } from 'node:url';
import { format, resolveConfig } from 'prettier';
import { keysPage } from './keys.js';
import { listsPage } from './lists.js';

const PAGES = { 'docs/keys.md': keysPage, 'docs/lists.md': listsPage };

export const generatedPages = () =>
  Promise.all(
    Object.entries(PAGES).map(async ([name, page]) => {
      const path = fileURLToPath(new URL(`../../${name}`, import.meta.url));
      return { name, path, text: await format(page(), { ...(await resolveConfig(path)), parser: 'markdown' }) };
    }),
  );
