import type * as mesos from '../../generated/types.js';

export type Variables = Record<string, string | undefined>;

/** A task's variables. Each layer overrides those before it. To merge objects instead takes several times as long. */
export class Environment {
  private readonly values = new Map<string, string>();

  /** An undefined value sets nothing. */
  set(name: string, value: string | undefined): this {
    if (value !== undefined) this.values.set(name, value);
    return this;
  }

  add(layer: Variables | undefined): this {
    for (const name in layer) this.set(name, layer[name]);
    return this;
  }

  get message(): mesos.Environment {
    const variables: mesos.Environment.Variable[] = [];
    this.values.forEach((value, name) => variables.push({ name, value }));
    return { variables };
  }
}
