// Lets the build, which plain Node runs, call the generator, which is TypeScript.
import { tsImport } from 'tsx/esm/api';

export const { generate } = await tsImport('./index.ts', import.meta.url);
