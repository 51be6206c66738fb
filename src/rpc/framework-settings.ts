// What `start` sets, and the journal keeps.
export interface FrameworkSettings {
  roles: string[];
  user: string;
  failoverTimeoutMs: number;
  holdMs: number;
  maxOffers: number;
  /** Where agents fetch the built-in executor, if they cannot reach the daemon. */
  executorUri?: string;
  /** The Node.js for agents that have none: an archive's URI or absolute path, `auto` (the default) or `none`. */
  executorRuntime?: string;
}

export const [OWN_RUNTIME, NO_RUNTIME] = ['auto', 'none'];

export const isRuntimeUri = (runtime: string): boolean => /^[a-z][a-z\d+.-]*:\/\//i.test(runtime);

/** The fetcher unpacks by the end of a name. */
export const runtimeExtension = (runtime: string): string | undefined =>
  /\.(tar\.gz|tar\.xz|tgz|tar)(?=$|\?)/.exec(runtime)?.[0];
