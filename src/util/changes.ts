import { abortError } from './errors.js';

/** Tells whoever waits that something changed, at most once for each turn of the event loop. */
export class Changes {
  /** Rises with every change, so that a cache can tell that it is current. */
  version = 0;
  /** Rises whenever a watching client should look again. */
  redraws = 0;
  private readonly listeners = new Set<() => void>();
  private scheduled = false;

  notify(): void {
    this.version++;
    this.redraw();
  }

  /** No state changed, but a list has caught up with it. */
  redraw(): void {
    this.redraws++;
    this.wake();
  }

  /** Calls the listeners although no state changed. */
  wake(): void {
    if (this.scheduled) return;
    this.scheduled = true;
    setImmediate(() => {
      this.scheduled = false;
      for (const listener of this.listeners) listener();
    });
  }

  listen(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  next(signal?: AbortSignal): Promise<unknown> {
    let calls = 0;
    return this.until(() => calls++ > 0, signal);
  }

  /** Resolves with the first truthy result of `check`, now or after a change. If it throws, so does this. */
  until<T>(check: () => T | undefined | false, signal?: AbortSignal): Promise<T> {
    return this.within(Infinity, check, signal) as Promise<T>;
  }

  /** As `until`, but resolves with undefined after `ms`. */
  within<T>(ms: number, check: () => T | undefined | false, signal?: AbortSignal): Promise<T | undefined> {
    let cleanUp = (): void => {};
    return new Promise<T | undefined>((resolve, reject) => {
      const look = (): void => {
        try {
          if (signal?.aborted) throw abortError(signal);
          const result = check();
          if (result) resolve(result);
        } catch (error) {
          reject(error);
        }
      };
      const timer = ms < 2 ** 31 ? setTimeout(() => resolve(undefined), ms) : undefined;
      const unlisten = this.listen(look);
      signal?.addEventListener('abort', look);
      cleanUp = () => {
        clearTimeout(timer);
        unlisten();
        signal?.removeEventListener('abort', look);
      };
      look();
    }).finally(() => cleanUp());
  }
}
