/** An event's name, and the arguments of its handlers. */
export type EventMap<Events> = Record<keyof Events, unknown[]>;

export type Handler<Args extends unknown[]> = (...args: Args) => unknown;

/** Typed events whose handlers may be async. A driver waits for them, so a slow one slows the stream and fills no queue. */
export class Emitter<Events extends EventMap<Events>> {
  private readonly handlers: { [Name in keyof Events]?: Handler<Events[Name]>[] } = {};

  on<Name extends keyof Events>(name: Name, handler: Handler<Events[Name]>): this {
    this.handlers[name] = [...(this.handlers[name] ?? []), handler];
    return this;
  }

  off<Name extends keyof Events>(name: Name, handler: Handler<Events[Name]>): this {
    this.handlers[name] = this.handlers[name]?.filter((other) => other !== handler);
    return this;
  }

  /** Returns a promise only if a handler did, which keeps the common case free of microtasks. */
  protected emit<Name extends keyof Events>(name: Name, ...args: Events[Name]): Promise<unknown> | undefined {
    let pending: Promise<unknown> | undefined;
    for (const handler of this.handlers[name] ?? []) {
      const result = pending ? pending.then(() => handler(...args)) : handler(...args);
      if (result instanceof Promise) pending = result;
    }
    return pending;
  }
}

export type DriverStatus = 'not_started' | 'running' | 'aborted' | 'stopped';

/** How a driver ended. `error` says why it aborted. */
export interface DriverResult {
  status: DriverStatus;
  error?: Error;
}
