// Facts about this build, which the bundler fills in.
import { join } from 'node:path';

declare const BUILD_VERSION: string | undefined;
declare const BUILD_ID: string | undefined;
declare const BUILD_FOLDER: string | undefined;

export const VERSION: string = typeof BUILD_VERSION === 'string' ? BUILD_VERSION : 'source';

/** Changes with every change to the sources. */
export const BUILD: string = typeof BUILD_ID === 'string' ? BUILD_ID : 'source';

const FILES = {
  daemon: 'daemon.cjs',
  foreground: 'foreground.cjs',
  local: 'local.cjs',
  executor: 'executor.cjs',
  ui: 'ui.cjs',
} as const;

/** The bundle of one of our programs. Tests import the sources unbundled, from the project's root. */
export function programPath(program: keyof typeof FILES): string {
  return join(typeof BUILD_FOLDER === 'string' ? BUILD_FOLDER : join(process.cwd(), 'dist'), FILES[program]);
}
