// Writes docs/keys.md and docs/lists.md. Run it with `npm run docs:keys`.
import { writeFileSync } from 'node:fs';
import { generatedPages } from './docs/pages.js';

for (const { path, text } of await generatedPages()) writeFileSync(path, text);
